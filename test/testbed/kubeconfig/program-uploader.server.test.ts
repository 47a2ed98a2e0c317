import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ProgramUploader } from '../../../src/testbed/kubeconfig/program-uploader.js';
import { podObject } from '../../../src/pods/pod-spec.js';
import { commandLine } from '../../../src/workload/command-line.js';
import { freshCache, ociArchive } from '../../support/images.js';
import { loopbackRegistry } from '../../support/registry.js';
import { buildContext, drafted, jobFolder, load, NATIVE, workloadIn } from '../../workload/fixtures.js';

// These cases must send the cluster nothing, so it has no client.
const prepare = async (workload, needsEntryPoint = false) =>
  new ProgramUploader(undefined, 'bench', await buildContext()).prepare(
    drafted(workload).recipe,
    needsEntryPoint,
  );

test('an image with a command is left for the node to pull', async () => {
  const workload = await load('{ name: w, image: "127.0.0.1:1/w:1", command: [/w], args: [$HOME] }');
  const { pod, container } = drafted(workload);
  const node = { name: 'node', images: { [container.image]: await prepare(workload) } };
  expect(podObject({ ...pod, probed: { main: {} } }, 'pod-1', node).spec.containers).toMatchObject([
    {
      image: '127.0.0.1:1/w:1',
      imagePullPolicy: 'IfNotPresent',
      command: ['/.nodebench/probe', '--', '/w', '$$HOME'],
    },
  ]);
});

test("without a command, the image's entry point is read from its registry", async (context) => {
  await freshCache();
  const { push } = await loopbackRegistry(context);
  const reference = await push(await ociArchive([`linux/${NATIVE}`]), 'team/w:1');
  const image = await prepare(await load(`{ name: w, image: "${reference}" }`), true);
  expect([image.reference, image.archive, commandLine({}, image)[0]]).toEqual([
    reference,
    undefined,
    `linux/${NATIVE}`,
  ]);
});

test('a program too large for ConfigMaps is refused', async () => {
  const folder = jobFolder('{ name: w, binary: w }', { 'w.c': 'int main(void) {}' });
  await execa('cc', ['-static', '-o', 'w', 'w.c'], { cwd: folder });
  await truncate(join(folder, 'w'), 17 * 2 ** 20);
  await expect(prepare(await workloadIn(folder))).rejects.toThrow(
    'is 17Mi, and a program for an existing cluster may be 16Mi',
  );
});
