import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { digestOf } from '../../src/base/digest.js';
import { packagePath } from '../../src/base/package.js';
import { deferred } from '../../src/base/waiting.js';
import { SshHost } from '../../src/host/ssh.js';
import { printed } from '../support/cli.js';
import { portOf } from '../support/loopback.js';
import { startSshd, unreliableLinkTo } from '../support/sshd.js';

const PATIENCE = { timeout: 30_000 };

async function connected(address, options) {
  const host = await SshHost.connect(address, options);
  onTestFinished(() => host.close());
  return host;
}

// Like the node, it ends when its stdin closes, and then tidies up.
const untilStdinCloses = (marker) => ['sh', '-c', 'echo up; cat >/dev/null; touch "$0"', marker];

test('commands share one login, and keep their words, input, folder, environment and exit code', async (context) => {
  const sshd = await startSshd(context);
  const host = await connected(sshd.address);
  const script = 'printf "%s|" "$1" "$WORD" "$PWD"; cat; echo oops >&2; exit 7';
  const options = { cwd: '/usr', env: { WORD: "it's $HOME" }, input: '\n~.\nend' };
  expect(await host.run(['sh', '-c', script, 'sh', 'a b;`id`\n*'], options)).toEqual({
    exitCode: 7,
    stdout: "a b;`id`\n*|it's $HOME|/usr|\n~.\nend",
    stderr: 'oops',
  });
  expect((await host.run(['no-such-program'])).exitCode).toBe(127);
  expect((await host.run(['sh', '-c', 'exit 255'])).exitCode).toBe(255);
  expect(sshd.logins()).toBe(1);
});

test("the user's own terminal, command and sharing settings do not get in the way", async (context) => {
  const sshd = await startSshd(context);
  const settings = [
    'RequestTTY force',
    'RemoteCommand tmux',
    'ControlPersist yes',
    `ControlPath ${sshd.file('mine')}`,
  ];
  appendFileSync(sshd.file('ssh_config'), `\n${settings.join('\n')}`);
  const host = await connected(sshd.address);
  expect((await host.run(['echo', 'a\nb'])).stdout).toBe('a\nb');
  expect(existsSync(sshd.file('mine'))).toBe(false);
});

test('a file is sent once, sent again if damaged, and never kept if it arrives wrong', async (context) => {
  const sshd = await startSshd(context);
  const host = await connected(sshd.address);
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
  const file = { path: sshd.file('a program'), digest: digestOf(bytes) };
  writeFileSync(file.path, bytes);
  const there = await host.provide(file);
  const { ino } = statSync(there);
  expect(await host.provide(file)).toBe(there);
  expect(statSync(there).ino).toBe(ino);
  truncateSync(there, 10);
  expect(readFileSync(await host.provide(file)).equals(bytes)).toBe(true);
  // Its stated size is 0, whatever it holds.
  const changing = { path: '/proc/version', digest: digestOf('other') };
  await expect(host.provide(changing)).rejects.toThrow(/is not the size of the file/);
  expect(readdirSync(sshd.file('.cache/nodebench/uploads'))).toEqual([file.digest.slice(7)]);
});

test("a forwarded port leads to the host's, unless the server forbids it", async (context) => {
  const port = await portOf(createServer((socket) => socket.on('error', () => undefined).end('hello')));
  const host = await connected((await startSshd(context)).address);
  expect(await text(connect(await host.forward(port), '127.0.0.1'))).toBe('hello');
  const strict = await connected((await startSshd(context, ['AllowTcpForwarding no'])).address);
  await expect(strict.forward(port)).rejects.toThrow(/does not forward connections/);
});

test('a harness that is killed outright takes its connection, its commands and its socket with it', async (context) => {
  const sshd = await startSshd(context);
  const program = `
    import { SshHost } from ${JSON.stringify(packagePath('src/host/ssh.ts'))};
    const host = await SshHost.connect(${JSON.stringify(sshd.address)});
    host.start(${JSON.stringify(untilStdinCloses(sshd.file('ended')))}).stdout.pipe(process.stdout);`;
  const harness = execa(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], {
    reject: false,
  });
  await printed(harness.stdout, /up/);
  const children = readFileSync(`/proc/${harness.pid}/task/${harness.pid}/children`, 'utf8')
    .trim()
    .split(' ');
  const [folder] = /\/tmp\/nodebench-ssh-\w+/.exec(
    children.map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8')).join(),
  );
  expect(existsSync(folder)).toBe(true);
  harness.kill('SIGKILL');
  await expect.poll(() => existsSync(sshd.file('ended')), PATIENCE).toBe(true);
  await expect.poll(() => existsSync(folder), PATIENCE).toBe(false);
});

test('when the network falls silent, both ends give up, and no new login hides it', async (context) => {
  const sshd = await startSshd(context);
  const link = await unreliableLinkTo(sshd.port);
  const address = { destination: 'box', options: ['-p', `${link.port}`, ...sshd.address.options] };
  const host = await connected(address, { silenceSeconds: 3 });
  const command = host.start(untilStdinCloses(sshd.file('ended')));
  // An idle connection outlasts the limit.
  expect((await host.run(['sleep', '4'])).exitCode).toBe(0);
  expect(existsSync(sshd.file('ended'))).toBe(false);

  link.silent = true;
  command.stdout.resume();
  expect((await command.ended).stderr).toMatch(/^The connection to box was lost/);
  await expect.poll(() => existsSync(sshd.file('ended')), PATIENCE).toBe(true);
  await expect(host.run(['true'])).rejects.toThrow(/^The connection to box was lost/);
  expect(sshd.logins()).toBe(1);
});

test('an abort ends a login that hangs', async () => {
  const controller = new AbortController();
  const closed = deferred();
  const silent = createServer((socket) => {
    socket.resume().on('close', closed.resolve);
    controller.abort(new Error('enough'));
  });
  const address = { destination: '127.0.0.1', options: ['-F', '/dev/null', '-p', `${await portOf(silent)}`] };
  await expect(SshHost.connect(address, { signal: controller.signal })).rejects.toThrow('enough');
  await closed.promise;
});
