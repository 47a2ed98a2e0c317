import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { ownCpus } from '../../src/host/affinity.js';
import { KubeClient } from '../../src/kube/client.js';
import { CLI, printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, requirePinning, TINY_WORKLOAD } from '../support/node.js';
import { named, processIn, send } from '../support/processes.js';

beforeEach(requireNode);

const JOB = {
  scenarios: ['alone'],
  variants: [{ name: 'a' }],
  workloads: [{ ...TINY_WORKLOAD, cpus: '500m' }],
};

test('in a cpuset the kubelet sees only its CPUs, and a hung API server ends that node', async (context) => {
  requirePinning(context);
  const parent = '/sys/fs/cgroup/cpuset';
  context.skip(process.getuid() !== 0 || !existsSync(parent), 'making a cpuset needs root and cgroup v1');
  const before = hostState();
  const cpu = (await ownCpus()).at(-1);
  const cpuset = join(parent, `limited-${process.pid}`);
  mkdirSync(cpuset);
  writeFileSync(join(cpuset, 'cpuset.cpus'), `${cpu}`);
  writeFileSync(join(cpuset, 'cpuset.mems'), readFileSync(join(parent, 'cpuset.mems')));
  const cwd = folderWith({ 'job.yaml': JOB });
  const enter = ['-c', 'echo $$ >"$0/cgroup.procs"; exec "$@"', cpuset];
  const up = execa('sh', [...enter, process.execPath, CLI, 'up', 'job.yaml'], { cwd, reject: false });
  onTestFinished(async () => {
    up.kill();
    await up;
    rmdirSync(cpuset);
  });
  await printed(up.stdout, /export KUBECONFIG=/);

  const client = new KubeClient({ path: join(cwd, 'nodebench.kubeconfig') }, 30_000);
  const node = await client.json('/api/v1/nodes/nodebench').finally(() => client.close());
  expect(node).toMatchObject({ status: { capacity: { cpu: '1' } } });

  await send('SIGSTOP', await processIn(up, named('kube-apiserver')));
  const { exitCode, stderr } = await up;
  expect(exitCode, stderr).toBe(3);
  expect(stderr).toContain(`Under a cpuset of ${cpu} from outside, the node gets 1 of`);
  expect(stderr).toContain('The API server failed 4 checks in a row, 5s apart');
  expect(hostState()).toBe(before);
});
