import { existsSync } from 'node:fs';
import { inspectNodeHost } from '../../cluster/outside-limits.js';
import { SshHost, type SshAddress } from '../../host/ssh.js';
import type { ProviderOptions } from '../../experiment/target.js';
import { EMBEDDED, type Provider } from '../provider.js';
import { acquireOverSsh } from './acquire.js';

/** The embedded node on a machine that the user can already log in to. */
export const sshProvider: Provider = {
  name: 'ssh',
  capabilities: EMBEDDED,
  inspect: (options, { signal }) => withSshHost(options, signal, inspectNodeHost),
  acquire: (options, reporter) => acquireOverSsh(sshAddressOf(options), options, reporter),
};

/** Lends a connection to the job's host. */
export async function withSshHost<T>(
  options: ProviderOptions,
  signal: AbortSignal,
  use: (host: SshHost) => Promise<T>,
): Promise<T> {
  const host = await SshHost.connect(sshAddressOf(options), { signal });
  return use(host).finally(() => host.close());
}

export function sshAddressOf({ target, resolvePath, refuse }: ProviderOptions): SshAddress {
  if (target.provider !== 'ssh') throw new TypeError(`A ${target.provider} target has no SSH address.`);
  if (target.configFile === undefined) return { destination: target.host, options: [] };
  const configFile = resolvePath(target.configFile);
  if (!existsSync(configFile)) {
    const hint = 'Paths are relative to the job file.';
    throw refuse('configFile', `${configFile} does not exist.`, hint);
  }
  return { destination: target.host, options: ['-F', configFile] };
}
