import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { needProgram, skopeo } from './images.js';
import { folderWith } from './folder.js';

export const LOGIN = 'ada:pa:ss';
const HTPASSWD = 'ada:$2b$04$G4/Kzk8lUwn1TiKeAMpDWuZRwb8SCzuv.ASZqJ67szkbzeaR7Z5Sy';

/** A real registry on loopback, until the test ends. Skips the test where it or skopeo is missing. */
export async function loopbackRegistry(context, { auth }: { auth?: 'basic' | { realm: string } } = {}) {
  needProgram(context, 'skopeo');
  const program = needProgram(context, 'docker-registry');
  const folder = folderWith({ htpasswd: HTPASSWD });
  const scheme =
    auth === 'basic'
      ? { htpasswd: { realm: 'test', path: join(folder, 'htpasswd') } }
      : auth && { silly: { ...auth, service: 'test' } };
  const config = { version: '0.1', storage: { inmemory: {} }, http: { addr: '127.0.0.1:0' }, auth: scheme };
  await writeFile(join(folder, 'config.yml'), JSON.stringify(config));
  const child = spawn(program, ['serve', join(folder, 'config.yml')], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(stop);
  let log = '';
  const host = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (text) => {
      const address = /listening on (127\.0\.0\.1:\d+)/.exec((log += text))?.[1];
      if (address) resolve(address);
    });
    child.on('exit', () => reject(new Error(log)));
  });
  const push = async (archive, name, ...flags) => {
    const options = ['--all', '--dest-tls-verify=false', `--dest-creds=${LOGIN}`, ...flags];
    await skopeo('copy', ...options, `oci-archive:${archive}`, `docker://${host}/${name}`);
    return `${host}/${name}`;
  };
  return { host, push, stop };
}

/** Serves on loopback until the test ends. Returns host:port. */
export async function loopbackServer(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
