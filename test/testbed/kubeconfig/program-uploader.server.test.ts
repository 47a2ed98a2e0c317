import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ProgramUploader } from '../../../src/testbed/kubeconfig/program-uploader.js';
import { probedPodSpec } from '../../../src/pods/pod-spec.js';
import { freshCache, ociArchive } from '../../support/images.js';
import { loopbackRegistry } from '../../support/registry.js';
import { buildContext, jobFolder, load, NATIVE, workloadIn } from '../../workload/fixtures.js';

// These cases must send the cluster nothing, so it has no client.
const prepare = async (workload) =>
  new ProgramUploader(undefined, 'bench', await buildContext()).prepare(workload);

test('an image with a command is left for the node to pull', async () => {
  const workload = await load('{ name: w, image: "127.0.0.1:1/w:1", command: [/w], args: [$HOME] }');
  const request = { workload, qos: 'Guaranteed', millicores: 1000, memoryBytes: 2 ** 26, env: {} };
  expect(probedPodSpec(request, await prepare(workload)).containers).toMatchObject([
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
  const { image, command } = await prepare(await load(`{ name: w, image: "${reference}" }`));
  expect([image, command[0]]).toEqual([{ reference }, `linux/${NATIVE}`]);
});

test('a program too large for ConfigMaps is refused', async () => {
  const folder = jobFolder('{ name: w, binary: w }', { 'w.c': 'int main(void) {}' });
  await execa('cc', ['-static', '-o', 'w', 'w.c'], { cwd: folder });
  await truncate(join(folder, 'w'), 17 * 2 ** 20);
  await expect(prepare(await workloadIn(folder))).rejects.toThrow(
    'is 17Mi, and a program for an existing cluster may be 16Mi',
  );
});
