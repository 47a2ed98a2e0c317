import { readFile } from 'node:fs/promises';
import { formatCpuList, parseCpuList, type CpuSet } from '../base/cpuset.js';
import { runOrThrow } from './host.js';
import { localHost } from './local.js';

export async function ownCpus(): Promise<CpuSet> {
  const status = await readFile('/proc/self/status', 'utf8');
  return parseCpuList(/^Cpus_allowed_list:(.*)$/m.exec(status)?.[1] ?? '') ?? [];
}

/** Keeps every thread of this process on these CPUs. Returns the way back. */
export async function confineSelf(cpus: CpuSet): Promise<() => Promise<void>> {
  const before = await ownCpus();
  await setAffinity(cpus);
  return () => setAffinity(before);
}

async function setAffinity(cpus: CpuSet): Promise<void> {
  const command = ['taskset', '--all-tasks', '--pid', '--cpu-list', formatCpuList(cpus), `${process.pid}`];
  await runOrThrow(localHost, command, 'keeping nodebench on the reserved CPUs');
}
