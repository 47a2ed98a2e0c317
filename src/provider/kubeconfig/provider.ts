import type { Job } from '../../job/load.js';
import type { ExistingNode, Provider, Reporter } from '../provider.js';
import { connect } from './connection.js';
import { readNodes } from './read-nodes.js';
import { acquireNodes } from './acquire.js';

/** An existing cluster. Each variant chooses a node, and no kubelet is changed. */
export const kubeconfigProvider: Provider = {
  name: 'kubeconfig',
  capabilities: { kubernetes: true, configuresKubelet: false, loadsImages: false },
  inspect: async (job, reporter) => (await inspectNodes(job, reporter))[0]!.machine,
  inspectNodes,
  async acquire(job, reporter) {
    const client = await connect(job, reporter.signal);
    return acquireNodes(client, job, reporter).catch((error: unknown) => {
      client.close();
      throw error;
    });
  },
};

async function inspectNodes(job: Job, { signal, onProgress }: Reporter): Promise<ExistingNode[]> {
  const client = await connect(job, signal);
  const nodes = await readNodes(client, job, signal).finally(() => client.close());
  job.spec.variants.forEach(({ name }, index) =>
    onProgress(`Variant ${name} runs on node ${nodes[index]!.name}`),
  );
  return nodes;
}
