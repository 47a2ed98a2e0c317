import { messageOf, NodebenchError } from '../base/errors.js';
import { findOtherKubelets, requireUsableHost } from '../cluster/preflight.js';
import { localHost } from '../host/local.js';
import type { Target } from '../job/target.js';
import { localProvider } from './local.js';
import { processProvider } from './process.js';
import type { Provider, Reporter } from './provider.js';

const PROVIDERS: Record<Exclude<Target['provider'], 'auto'>, Provider> = {
  local: localProvider,
  process: processProvider,
};

/** Only `auto` falls back, and it says so. */
export async function selectProvider({ provider }: Target, reporter: Reporter): Promise<Provider> {
  if (provider !== 'auto') return PROVIDERS[provider];
  const obstacle = await obstacleToLocal();
  if (obstacle === undefined) {
    reporter.onProgress('Using the local provider: this machine can run a real kubelet.');
    return localProvider;
  }
  const message = `Using the process provider, so there is no Kubernetes in these results. ${obstacle}`;
  reporter.onWarning({ code: 'provider-fallback', message });
  return processProvider;
}

async function obstacleToLocal(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'A node needs Linux.';
  try {
    await requireUsableHost(localHost);
    return undefined;
  } catch (error) {
    // Plain processes beside another kubelet's pods would be no better.
    if (!(error instanceof NodebenchError) || (await findOtherKubelets(localHost)).length > 0) throw error;
    return messageOf(error);
  }
}
