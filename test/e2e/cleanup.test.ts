import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { localHost } from '../../src/host/local.js';
import { KubeClient } from '../../src/kube/client.js';
import { nodebench, printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { jobFileFor } from '../support/clouds.js';
import { hostState, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { descendantsOf } from '../support/processes.js';

beforeEach(requireNode);

test('cleanup spares a live node, and removes all that is left once its whole process tree is killed', async () => {
  const before = hostState();
  const cwd = folderWith({
    'job.yaml': { variants: [STATIC], workloads: [TINY_WORKLOAD], scenarios: ['alone'] },
  });
  const env = { XDG_STATE_HOME: cwd };
  const cleanup = (...flags) => nodebench(['cleanup', ...flags], { env });
  const node = nodebench(['up', 'job.yaml'], { cwd });
  await printed(node.stdout, /KUBECONFIG/);
  onTestFinished(() => void node.kill());

  // The live node also serves as the cluster in which a dead run left a namespace.
  const kubeconfig = join(cwd, 'nodebench.kubeconfig');
  const context = parse(readFileSync(kubeconfig, 'utf8'))['current-context'];
  const client = new KubeClient({ path: kubeconfig }, 30_000);
  await client.text('/api/v1/namespaces', { method: 'POST', body: { metadata: { name: 'left' } } });
  const resource = {
    kind: 'namespace',
    description: 'left',
    remove: { kubeconfig, context, namespace: 'left' },
  };
  const journalAndExit = `await (await import(process.argv[1])).journalResource(${JSON.stringify(resource)})`;
  await execa(
    'node',
    ['--input-type=module', '-e', journalAndExit, packagePath('dist/provider/journal.js')],
    { env },
  );
  const spared = await cleanup();
  const namespace = await client.json('/api/v1/namespaces/left').finally(() => client.close());
  expect(namespace).toMatchObject({ status: { phase: 'Terminating' } });

  const examined = await nodebench([
    'doctor',
    jobFileFor({ provider: 'kubeconfig', path: kubeconfig, context }),
  ]);
  expect(examined.stdout).toMatch(/^ok +node +nodebench: kubelet 1\.\S+ CPU manager static/);

  const tree = [node, ...descendantsOf(node.pid)].map(({ pid }) => `${pid}`);
  await localHost.run([...(await localHost.rootPrefix()), 'kill', '-KILL', ...tree]);
  await node;

  const [, name] = /^Kept node (\S+) on this machine: its run is still going/m.exec(spared.stdout);
  await expect
    .poll(async () => (await cleanup('--dry-run')).stdout, { timeout: 30_000 })
    .toContain(`Would remove node ${name}`);
  expect(hostState()).toContain(`/tmp/${name}`);
  expect(await cleanup()).toMatchObject({ exitCode: 0, stdout: `Removed node ${name} on this machine` });
  await expect.poll(hostState, { timeout: 30_000 }).toBe(before);
});
