import { hostname } from 'node:os';
import { NodebenchError } from '../../base/errors.js';
import { ApiError, type KubeClient } from '../../kube/client.js';

const NAME = 'nodebench';
const DURATION_S = 120;
const RENEW_MS = 30_000;

interface Lease {
  metadata: { resourceVersion: string };
  spec: { holderIdentity?: string; renewTime?: string };
}

/**
 * Keeps other runs out of a namespace that is not ours alone, until the returned function is called.
 * A killed run's lease lapses by itself, so that a CronJob needs nobody to clean up after it.
 */
export async function holdLease(client: KubeClient, namespace: string): Promise<() => Promise<void>> {
  const leases = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  const path = `${leases}/${NAME}`;
  const spec = (): object => ({
    holderIdentity: `process ${process.pid} on ${hostname()}`,
    leaseDurationSeconds: DURATION_S,
    // The API takes microseconds, and no fewer digits.
    renewTime: new Date().toISOString().replace('Z', '000Z'),
  });
  const renew = (metadata = {}): Promise<string> =>
    client.text(path, {
      method: 'PATCH',
      contentType: 'application/merge-patch+json',
      body: { metadata, spec: spec() },
    });
  try {
    await client.text(leases, { method: 'POST', body: { metadata: { name: NAME }, spec: spec() } });
  } catch (error) {
    if (error instanceof ApiError && error.status === 404)
      throw new NodebenchError('input', `The cluster has no namespace ${namespace}.`, {
        hint: 'Create it, or leave `namespace` out to have one made for the run.',
      });
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    const { metadata, spec: held } = await client.json<Lease>(path);
    if (Date.now() - Date.parse(held.renewTime ?? '') < DURATION_S * 1000)
      throw new NodebenchError(
        'run',
        `Another run is using namespace ${namespace}: ${held.holderIdentity}.`,
        {
          hint: `Wait for it to end. If it was killed, its hold lapses within ${DURATION_S} seconds.`,
        },
      );
    // With the version, only one of two runs that both found it lapsed gets it.
    await renew({ resourceVersion: metadata.resourceVersion });
  }
  // A missed renewal is tried again in time, and a server that stays away fails the trials themselves.
  const timer = setInterval(() => void renew().catch(() => undefined), RENEW_MS).unref();
  return () => {
    clearInterval(timer);
    return client.remove(path);
  };
}
