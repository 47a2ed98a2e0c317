import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { KubeClient } from '../kube/client.js';

/** The configuration that a running kubelet says it uses. */
export async function readKubeletConfig(
  client: KubeClient,
  nodeName: string,
  signal: AbortSignal,
): Promise<KubeletSettings> {
  const path = `/api/v1/nodes/${nodeName}/proxy/configz`;
  return (await client.json<{ kubeletconfig: KubeletSettings }>(path, { signal })).kubeletconfig;
}
