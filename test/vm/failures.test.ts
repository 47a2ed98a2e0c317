import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodebench, printed, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { unreliableLinkTo } from '../support/sshd.js';
import { expectGuestState, GUEST_JOB, guestState, SSH_CONFIG, SSH_TARGET, WITNESS } from './support.js';

const JOB = { ...GUEST_JOB, variants: [{ name: 'none' }], workloads: [{ path: WITNESS, cpus: 2 }] };
const RUN = ['run', 'job.yaml', '--out', 'out'];

test('sudo that needs a password gets one message, and leaves nothing', async () => {
  const before = await guestState();
  const target = { ...SSH_TARGET, host: `password-tester@${SSH_TARGET.host}` };
  const { exitCode, stderr } = await nodebench(RUN, { cwd: folderWith({ 'job.yaml': { ...JOB, target } }) });
  expect(stderr).toMatch(/needs root on password-tester@\S+, and sudo there needs a password.*NOPASSWD/s);
  expect(exitCode).toBe(3);
  await expectGuestState(before);
});

test('a network that falls silent stops the node, and the run resumes', async () => {
  const before = await guestState();
  const config = readFileSync(SSH_CONFIG, 'utf8');
  const link = await unreliableLinkTo(Number(/Port (\d+)/.exec(config)[1]));
  const cwd = folderWith({
    config: `Port ${link.port}\n${config}`,
    'job.yaml': { ...JOB, rounds: 2, target: { ...SSH_TARGET, configFile: 'config' } },
  });
  const out = join(cwd, 'out');

  const first = nodebench(RUN, { cwd });
  await printed(first.stderr, /\[1\/2\]/);
  link.silent = true;
  expect(await first).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/connection to \S+ was lost/),
  });
  expect(readRun(out).status).toBe('incomplete');
  await expectGuestState(before);

  link.silent = false;
  const [kept] = readTrials(out);
  expect(await nodebench([...RUN, '--resume'], { cwd })).toMatchObject({ exitCode: 0 });
  expect(readRun(out).status).toBe('complete');
  expect(readTrials(out)).toMatchObject([kept, { round: 2, status: 'ok' }]);
  await expectGuestState(before);
});
