import { existsSync } from 'node:fs';
import { inspectMachine } from '../../host/inspect.js';
import { SshHost, type SshAddress } from '../../host/ssh.js';
import { pathFrom, type Job } from '../../job/load.js';
import type { Provider } from '../provider.js';
import { acquireOverSsh } from './acquire.js';

/** The embedded node on a machine that the user can already log in to. */
export const sshProvider: Provider = {
  name: 'ssh',
  capabilities: { kubernetes: true, configuresKubelet: true, appliesAddons: true },
  inspect: (job, { signal }) => withSshHost(job, signal, inspectMachine),
  acquire: (job, reporter) => acquireOverSsh(sshAddressOf(job), job, reporter),
};

/** Lends a connection to the job's host. */
export async function withSshHost<T>(
  job: Job,
  signal: AbortSignal,
  use: (host: SshHost) => Promise<T>,
): Promise<T> {
  const host = await SshHost.connect(sshAddressOf(job), { signal });
  return use(host).finally(() => host.close());
}

export function sshAddressOf({ spec: { target }, file }: Job): SshAddress {
  if (target.provider !== 'ssh') throw new TypeError(`A ${target.provider} target has no SSH address.`);
  if (target.configFile === undefined) return { destination: target.host, options: [] };
  const configFile = pathFrom(file, target.configFile);
  if (!existsSync(configFile)) {
    const hint = 'Paths are relative to the job file.';
    throw file.errorAt(['target', 'configFile'], `${configFile} does not exist.`, hint);
  }
  return { destination: target.host, options: ['-F', configFile] };
}
