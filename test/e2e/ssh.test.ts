import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { nodebench, printed, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { startSshd, unreliableLinkTo } from '../support/sshd.js';

const RUN = ['run', 'job.yaml', '--out', 'out'];

beforeEach(requireNode);

test('a connection that drops mid-run stops the node, and the run resumes', async (context) => {
  const before = hostState();
  const sshd = await startSshd(context);
  const link = await unreliableLinkTo(sshd.port);
  const cwd = folderWith({
    config: `Port ${link.port}\n${readFileSync(sshd.file('ssh_config'), 'utf8')}`,
    'job.yaml': {
      target: { provider: 'ssh', host: 'box', configFile: 'config' },
      rounds: 2,
      scenarios: ['alone'],
      variants: [STATIC],
      workloads: [TINY_WORKLOAD],
    },
  });
  const out = join(cwd, 'out');

  const first = nodebench(RUN, { cwd });
  await printed(first.stderr, /\[1\/2\]/);
  link.cut();
  const { exitCode, stderr } = await first;
  expect(stderr).toMatch(/The connection to box was lost/);
  expect(exitCode).toBe(3);
  expect(readRun(out)).toMatchObject({ status: 'incomplete', provider: 'ssh' });
  await expect.poll(hostState, { timeout: 30_000 }).toBe(before);

  const [kept] = readTrials(out);
  expect(await nodebench([...RUN, '--resume'], { cwd })).toMatchObject({ exitCode: 0 });
  expect(readTrials(out)).toMatchObject([kept, { round: 2, status: 'ok', placement: { exclusive: true } }]);
  expect(hostState()).toBe(before);
});
