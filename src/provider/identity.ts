import { readFile } from 'node:fs/promises';
import { runOrThrow } from '../host/host.js';
import type { ProviderOptions } from '../experiment/target.js';
import type { KubeconfigTarget } from '../job/targets/kubeconfig.js';
import type { Target } from '../job/target.js';

/** Stands for the machine that nodebench itself runs on, however a target reaches it. */
export const THIS_MACHINE = 'this machine';

// Random for each boot of a kernel, and so shared by its containers. Cloned VMs often share a machine ID.
const BOOT_ID = '/proc/sys/kernel/random/boot_id';

type Identify = (options: ProviderOptions, signal: AbortSignal) => Promise<string[]>;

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
export async function identifyMachines(options: ProviderOptions, signal: AbortSignal): Promise<string[]> {
  const own = process.platform === 'linux' ? (await readFile(BOOT_ID, 'utf8')).trim() : undefined;
  const found = await IDENTIFIERS[options.target.provider](options, signal);
  return found.map((id) => (id === own ? THIS_MACHINE : id));
}

async function sshMachine(options: ProviderOptions, signal: AbortSignal): Promise<string[]> {
  const { withSshHost } = await import('./ssh/provider.js');
  return withSshHost(options, signal, async (host) => [
    await runOrThrow(host, ['cat', BOOT_ID], `identifying ${host.name}`, { signal }),
  ]);
}

async function clusterMachines(given: ProviderOptions, signal: AbortSignal): Promise<string[]> {
  const options = given as ProviderOptions<KubeconfigTarget>;
  const { connect } = await import('./kubeconfig/connection.js');
  const { readNodes } = await import('./kubeconfig/read-nodes.js');
  const client = await connect(options, signal);
  const nodes = await readNodes(client, options, signal).finally(() => client.close());
  const { namespace } = options.target;
  return [
    ...nodes.map(({ name, object }) => object.status?.nodeInfo?.bootID || `${client.server} ${name}`),
    // A named namespace takes one run at a time too.
    ...(namespace ? [`${client.server} namespace ${namespace}`] : []),
  ];
}
