import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadJob } from '../../src/job/load.js';
import { runJob } from '../../src/run/run.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { descendantsOf } from '../support/processes.js';

// Enough for the kubelet's tick to fall within the start of a few.
const TRIALS = 16;

const processesNamed = (wanted) => descendantsOf(process.pid).filter(({ name }) => name === wanted);
const inNode = (file) => readFileSync(`/proc/${processesNamed('containerd')[0].pid}/${file}`, 'utf8');

test('a trial has the node to itself, and containers that will not go cost a recorded reset', async (context) => {
  await requireNode(context);
  const before = hostState();
  const secrets = { keys: { mountPath: '/keys', data: { key: { file: 'key' } } } };
  const folder = folderWith({
    key: 'a-secret-in-a-mounted-file',
    'job.yaml': {
      rounds: 1,
      timeouts: { pod: '8s' },
      variants: [STATIC],
      scenarios: ['alone'],
      workloads: Array.from({ length: TRIALS }, (_, index) => ({
        ...TINY_WORKLOAD,
        as: `w${index}`,
        ...(index % 2 && { secrets }),
      })),
    },
  });
  const seen = [];
  let stoppedShims = [];
  let mountsAfterReset;
  const onEvent = ({ type, done, warning }) => {
    if (warning?.code === 'node-reset') for (const { pid } of stoppedShims) process.kill(pid, 'SIGCONT');
    if (type !== 'trial') return;
    const counts = ['pause', 'probe'].map((name) => processesNamed(name).length);
    seen.push([...counts, inNode('net/dev').match(/veth/g).length]);
    if (done === TRIALS) mountsAfterReset = inNode('mountinfo').match(/kubernetes\.io~secret/g) ?? [];
    if (done !== TRIALS - 1) return;
    stoppedShims = processesNamed('containerd-shim');
    for (const { pid } of stoppedShims) process.kill(pid, 'SIGSTOP');
  };
  const { run, trials } = await runJob(await loadJob(join(folder, 'job.yaml')), {
    out: join(folder, 'out'),
    onEvent,
  });

  expect(trials.map(({ status }) => status)).toEqual(Array(TRIALS).fill('ok'));
  expect(seen, 'sandboxes, probes and pod networks').toEqual(Array.from({ length: TRIALS }, () => [1, 1, 1]));
  expect(run.warnings).toContainEqual({
    code: 'node-reset',
    message: "The kubelet of static was reset in round 1: a trial's containers did not go in time.",
  });
  expect(mountsAfterReset).toHaveLength(Number(trials.at(-1).workload.slice(1)) % 2);
  const runtimeLog = readFileSync(join(folder, 'out/logs/round-1/static/node/containerd.log'), 'utf8');
  const sandboxesStarted = runtimeLog.match(/RunPodSandbox .* returns sandbox id/g);
  expect(sandboxesStarted, 'one for each trial and warm-up').toHaveLength(TRIALS + 2);
  expect(hostState()).toBe(before);
});
