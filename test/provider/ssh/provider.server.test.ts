import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../../src/host/free-port.js';
import { nodebench } from '../../support/cli.js';
import { folderWith } from '../../support/folder.js';
import { startSshd } from '../../support/sshd.js';

function jobFolder(target, files = {}) {
  const job = {
    target: { provider: 'ssh', host: 'box', ...target },
    variants: [{ name: 'none' }],
    workloads: [{ name: 'npb-cg', params: { class: 'S' }, cpus: 1 }],
  };
  return folderWith({ 'job.yaml': job, ...files });
}

async function refusal(cwd, env = {}) {
  const { exitCode, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd, env });
  expect(existsSync(join(cwd, 'out'))).toBe(false);
  return `${exitCode} ${stderr}`;
}

const refusalBy = (sshd) => refusal(jobFolder({ configFile: sshd.file('ssh_config') }));

test('plan reads the host, and leaves nothing on it', async (context) => {
  const sshd = await startSshd(context);
  const cwd = jobFolder({ configFile: sshd.file('ssh_config') });
  expect(await nodebench(['plan', 'job.yaml'], { cwd })).toMatchObject({ exitCode: 0 });
  expect(sshd.logins()).toBe(1);
  expect(existsSync(sshd.file('.cache'))).toBe(false);
});

test('an unknown host key is refused, and not recorded', async (context) => {
  const sshd = await startSshd(context);
  writeFileSync(sshd.file('known_hosts'), '');
  expect(await refusalBy(sshd)).toMatch(
    /^3 .*The host key of box is not known yet.*Run `ssh -F \S+ box` once/s,
  );
  expect(readFileSync(sshd.file('known_hosts'), 'utf8')).toBe('');
});

test('a changed host key is refused', async (context) => {
  const sshd = await startSshd(context);
  writeFileSync(sshd.file('known_hosts'), `box ${readFileSync(sshd.file('user-key.pub'), 'utf8')}`);
  expect(await refusalBy(sshd)).toMatch(/^3 .*is not the one that ssh has on record/);
});

test('a refused login says how to use a key', async (context) => {
  const sshd = await startSshd(context);
  copyFileSync(sshd.file('host-key'), sshd.file('user-key'));
  expect(await refusalBy(sshd)).toMatch(/^3 .*box refused the login.*ssh-add/s);
});

test('a login that prints text is named as the cause', async (context) => {
  const sshd = await startSshd(context, ['ForceCommand echo Welcome; eval "$SSH_ORIGINAL_COMMAND"']);
  expect(await refusalBy(sshd)).toMatch(/^3 .*Logging in to box prints text: Welcome/);
});

test("an unreachable host gets ssh's reason", async () => {
  const config = `HostName 127.0.0.1\nPort ${await freePort()}`;
  expect(await refusal(jobFolder({ configFile: 'config' }, { config }))).toMatch(
    /^3 .*Cannot reach box: .*Connection refused/,
  );
});

test('a missing ssh is named', async () => {
  const cwd = jobFolder({});
  symlinkSync('/bin/rm', join(cwd, 'rm'));
  expect(await refusal(cwd, { PATH: cwd })).toMatch(/^3 .*needs ssh, which is not installed/);
});

test('a missing config file, or options given as the host, are bad input', async () => {
  expect(await refusal(jobFolder({ configFile: 'absent' }))).toMatch(
    /^2 .*job.yaml:\d+.*absent does not exist/s,
  );
  expect(await refusal(jobFolder({ host: '-p 2222 box' }))).toMatch(/^2 .*Give only the destination/s);
});
