import { messageOf, NodebenchError } from '../base/errors.js';
import { findOtherKubelets, requireUsableHost } from '../cluster/preflight.js';
import { localHost } from '../host/local.js';
import type { Target } from '../job/target.js';
import { EXPERIMENTAL, EXPERIMENTAL_PROVIDERS } from '../job/targets/experimental.js';
import { localProvider } from './local.js';
import type { Provider } from './provider.js';
import type { Reporter } from '../base/reporter.js';

// Loaded on demand, so that a run pays only for the provider that it uses.
const PROVIDERS: Record<Exclude<Target['provider'], 'auto'>, () => Promise<Provider>> = {
  local: () => Promise.resolve(localProvider),
  process: async () => (await import('./process.js')).processProvider,
  ssh: async () => (await import('./ssh/provider.js')).sshProvider,
  gce: async () => (await import('./cloud/gce.js')).gceProvider,
  ec2: async () => (await import('./cloud/ec2.js')).ec2Provider,
  kind: async () => (await import('./kind/provider.js')).kindProvider,
  kubeconfig: async () => (await import('./kubeconfig/provider.js')).kubeconfigProvider,
};

/** Only `auto` falls back, and it says so. */
export async function selectProvider(
  { provider }: Target,
  reporter: Reporter,
  { startsNode = true } = {},
): Promise<Provider> {
  if (EXPERIMENTAL_PROVIDERS.includes(provider))
    reporter.onProgress(`Using the ${provider} provider. ${EXPERIMENTAL}`);
  if (provider !== 'auto') return PROVIDERS[provider]();
  const noLocal = await obstacleToLocal(startsNode);
  if (noLocal === undefined) {
    reporter.onProgress('Using the local provider: this machine can run a real kubelet.');
    return localProvider;
  }
  const noKind = await (await import('./kind/provider.js')).obstacleToKind();
  const message =
    noKind === undefined
      ? `Using the kind provider. It is experimental. ${noLocal}`
      : `Using the process provider, so there is no Kubernetes in these results. ${noLocal} ${noKind}`;
  reporter.onWarning({ code: 'provider-fallback', message });
  return PROVIDERS[noKind === undefined ? 'kind' : 'process']();
}

async function obstacleToLocal(startsNode: boolean): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'A node needs Linux.';
  try {
    await requireUsableHost(localHost);
    return undefined;
  } catch (error) {
    if (!(error instanceof NodebenchError)) throw error;
    if ((await findOtherKubelets(localHost)).length === 0) return messageOf(error);
    // Plain processes beside another kubelet's pods would be no better. A plan starts nothing.
    if (startsNode) throw error;
    return undefined;
  }
}
