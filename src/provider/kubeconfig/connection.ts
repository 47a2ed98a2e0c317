import { existsSync } from 'node:fs';
import { messageOf, NodebenchError } from '../../base/errors.js';
import type { ProviderOptions } from '../../experiment/target.js';
import type { KubeconfigTarget } from '../../job/targets/kubeconfig.js';
import { ApiError, KubeClient } from '../../kube/client.js';

const SERVICE_ACCOUNT_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';
const FIRST_ANSWER_MS = 20_000;

/** A client that the job's cluster has answered and accepted. */
export async function connect(
  options: ProviderOptions<KubeconfigTarget>,
  signal: AbortSignal,
): Promise<KubeClient> {
  const timeoutMs = options.timeouts.nodeMs;
  const client = options.target.inCluster
    ? clientInCluster(options, timeoutMs)
    : clientFromFile(options, timeoutMs);
  const patience = AbortSignal.timeout(Math.min(timeoutMs, FIRST_ANSWER_MS));
  try {
    await client.text('/version', { signal: AbortSignal.any([signal, patience]) });
    return client;
  } catch (cause) {
    client.close();
    signal.throwIfAborted();
    if (cause instanceof ApiError && (cause.status === 401 || cause.status === 403))
      throw new NodebenchError('run', `The cluster at ${client.server} does not accept these credentials.`, {
        hint: 'Log in again, or renew the token or certificate.',
        cause,
      });
    const reason = patience.aborted ? 'It does not answer.' : messageOf(cause);
    throw new NodebenchError('run', `Cannot use the cluster at ${client.server}. ${reason}`, {
      hint: 'Check that kubectl reaches it with the same file and context.',
      cause,
    });
  }
}

function clientInCluster({ refuse }: ProviderOptions, timeoutMs: number): KubeClient {
  if (process.env.KUBERNETES_SERVICE_HOST && existsSync(SERVICE_ACCOUNT_TOKEN))
    return new KubeClient({ inCluster: true }, timeoutMs);
  throw refuse(
    'inCluster',
    'this is not a pod with a service account token.',
    'Outside a cluster, use `path` and `context` instead.',
  );
}

function clientFromFile(options: ProviderOptions<KubeconfigTarget>, timeoutMs: number): KubeClient {
  const { path: given = '', context } = options.target;
  const path = options.resolvePath(given);
  if (!existsSync(path))
    throw options.refuse('path', `${path} does not exist.`, 'Paths are relative to this file.');
  let client: KubeClient;
  try {
    client = new KubeClient({ path, context }, timeoutMs);
  } catch (error) {
    // Only the first line: a YAML error goes on to quote the file, which holds keys.
    const [reason] = messageOf(error).split('\n');
    throw options.refuse('path', `${path} cannot be read as a kubeconfig: ${reason}`);
  }
  const refuse = (message: string, hint?: string): Error => options.refuse('context', message, hint);
  const choices = `Its contexts are: ${client.contextNames.join(', ') || 'none'}.`;
  if (!context) throw refuse(`name a \`context\` of ${path}; its current one is never assumed.`, choices);
  if (!client.contextNames.includes(context)) throw refuse(`${path} has no context ${context}.`, choices);
  if (!client.server?.startsWith('https://'))
    throw refuse(`context ${context} of ${path} leads to no cluster with an https:// address.`);
  return client;
}
