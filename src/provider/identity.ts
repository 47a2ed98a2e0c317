import { readFile } from 'node:fs/promises';
import { runOrThrow } from '../host/host.js';
import type { Job } from '../job/load.js';
import type { Target } from '../job/target.js';

/** Stands for the machine that nodebench itself runs on, however a target reaches it. */
export const THIS_MACHINE = 'this machine';

// Random for each boot of a kernel, and so shared by its containers. Cloned VMs often share a machine ID.
const BOOT_ID = '/proc/sys/kernel/random/boot_id';

type Identify = (job: Job, signal: AbortSignal) => Promise<string[]>;

const here: Identify = () => Promise.resolve([THIS_MACHINE]);
const newVm: Identify = () => Promise.resolve([]);

const IDENTIFIERS: Record<Target['provider'], Identify> = {
  local: here,
  process: here,
  auto: here,
  kind: here,
  gce: newVm,
  ec2: newVm,
  ssh: sshMachine,
  kubeconfig: clusterMachines,
};

/** The existing machines that a job would measure on. Names in a job say nothing: two may lead to one machine. */
export async function identifyMachines(job: Job, signal: AbortSignal): Promise<string[]> {
  const own = process.platform === 'linux' ? (await readFile(BOOT_ID, 'utf8')).trim() : undefined;
  const found = await IDENTIFIERS[job.spec.target.provider](job, signal);
  return found.map((id) => (id === own ? THIS_MACHINE : id));
}

async function sshMachine(job: Job, signal: AbortSignal): Promise<string[]> {
  const { withSshHost } = await import('./ssh/provider.js');
  return withSshHost(job, signal, async (host) => [
    await runOrThrow(host, ['cat', BOOT_ID], `identifying ${host.name}`, { signal }),
  ]);
}

async function clusterMachines(job: Job, signal: AbortSignal): Promise<string[]> {
  const { connect, targetOf } = await import('./kubeconfig/connection.js');
  const { readNodes } = await import('./kubeconfig/read-nodes.js');
  const client = await connect(job, signal);
  const nodes = await readNodes(client, job, signal).finally(() => client.close());
  const { namespace } = targetOf(job);
  return [
    ...nodes.map(({ name, object }) => object.status?.nodeInfo?.bootID || `${client.server} ${name}`),
    // A named namespace takes one run at a time too.
    ...(namespace ? [`${client.server} namespace ${namespace}`] : []),
  ];
}
