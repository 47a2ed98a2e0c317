import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { freePort } from '../../src/host/free-port.js';
import { printed } from './cli.js';
import { portOf } from './loopback.js';

const SSHD = '/usr/sbin/sshd';

/** A real sshd on loopback for the length of the test, which is skipped where there is none. */
export async function startSshd(context, serverSettings = []) {
  if (!existsSync(SSHD)) context.skip('It needs the OpenSSH server.');
  const folder = mkdtempSync(join(tmpdir(), 'nodebench-sshd-'));
  const file = (name) => join(folder, name);
  for (const key of ['host-key', 'user-key'])
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  // Its service would have made this.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const port = await freePort();
  const settings = [
    ...serverSettings,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host-key')}`,
    `AuthorizedKeysFile ${file('user-key.pub')}`,
    `SetEnv HOME=${folder}`,
    'PidFile none',
    'StrictModes no',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
  ];
  writeFileSync(file('sshd_config'), settings.join('\n'));
  const server = execa(SSHD, ['-D', '-e', '-f', file('sshd_config')], { reject: false });
  onTestFinished(async () => {
    server.kill();
    server.stderr.destroy();
    server.stdout.destroy();
    await server;
    rmSync(folder, { recursive: true, force: true });
  });
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  await printed(server.stderr, /Server listening/);

  writeFileSync(file('known_hosts'), `box ${readFileSync(file('host-key.pub'), 'utf8')}`);
  const client = [
    'HostName 127.0.0.1',
    `Port ${port}`,
    `User ${userInfo().username}`,
    `IdentityFile ${file('user-key')}`,
    'IdentityAgent none',
    'HostKeyAlias box',
    `UserKnownHostsFile ${file('known_hosts')}`,
    'GlobalKnownHostsFile /dev/null',
    'KexAlgorithms curve25519-sha256',
  ];
  writeFileSync(file('ssh_config'), client.join('\n'));
  return {
    port,
    /** A file in the folder that holds the keys and settings, which is also the home on the host. */
    file,
    address: { destination: 'box', options: ['-F', file('ssh_config')] },
    logins: () => log.match(/Accepted publickey/g)?.length ?? 0,
  };
}

/** A way to a loopback port that can fail as a network does: `cut` closes it, and while `silent` it loses all bytes. */
export async function unreliableLinkTo(port) {
  const sockets = [];
  const link = { silent: false, port: 0, cut: () => sockets.forEach((socket) => socket.destroy()) };
  const relay = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.push(from.setNoDelay());
      from.on('data', (bytes) => link.silent || to.write(bytes));
      from.on('close', () => link.silent || to.end());
      from.on('error', () => undefined);
    }
  });
  link.port = await portOf(relay);
  onTestFinished(link.cut);
  return link;
}
