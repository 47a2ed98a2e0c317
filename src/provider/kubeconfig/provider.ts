import type { ProviderOptions } from '../../experiment/target.js';
import type { KubeconfigTarget } from '../../job/targets/kubeconfig.js';
import type { ExistingNode } from '../../experiment/target.js';
import type { Provider } from '../provider.js';
import type { Reporter } from '../../base/reporter.js';
import { connect } from './connection.js';
import { readNodes } from './read-nodes.js';
import { acquireNodes } from './acquire.js';

/** An existing cluster. Each variant chooses a node, and no kubelet is changed. */
export const kubeconfigProvider: Provider<KubeconfigTarget> = {
  name: 'kubeconfig',
  capabilities: { kubernetes: true, configuresKubelet: false, loadsImages: false },
  inspect: async (options, reporter) => (await inspectNodes(options, reporter))[0]!.machine,
  inspectNodes,
  async acquire(options, reporter) {
    const client = await connect(options, reporter.signal);
    return acquireNodes(client, options, reporter).catch((error: unknown) => {
      client.close();
      throw error;
    });
  },
};

async function inspectNodes(
  options: ProviderOptions<KubeconfigTarget>,
  { signal, onProgress }: Reporter,
): Promise<ExistingNode[]> {
  const client = await connect(options, signal);
  const nodes = await readNodes(client, options, signal).finally(() => client.close());
  options.nodes.forEach(({ variant }, index) =>
    onProgress(`Variant ${variant} runs on node ${nodes[index]!.name}`),
  );
  return nodes;
}
