import { messageOf } from '../base/errors.js';
import { TrialFault } from '../pods/bench-node.js';
import type { Scene } from './collector.js';
import { parseExposition, type Sample } from './scrape/exposition.js';

/** The samples of these names on one of the kubelet's pages of metrics. A proof rests on them, so the trial needs them. */
export async function readKubeletCounters(
  { node, signal }: Pick<Scene, 'node' | 'signal'>,
  page: 'metrics' | 'metrics/probes',
  names: readonly string[],
): Promise<Sample[]> {
  const { client, nodeName } = node.cluster!;
  try {
    const text = await client.text(`/api/v1/nodes/${nodeName}/proxy/${page}`, { signal });
    return parseExposition(text, (name) => names.includes(name)).samples;
  } catch (cause) {
    signal.throwIfAborted();
    throw new TrialFault(
      'invalid',
      'feature',
      `the kubelet's metrics could not be read: ${messageOf(cause)}`,
    );
  }
}
