import type { V1Container, V1PodSpec, V1Probe } from '@kubernetes/client-node';

export const KUBELET_DRIVER_KINDS = ['pod-starts', 'pod-probes', 'pod-resizes'] as const;

/** How often the kubelet lists the runtime's containers, and so learns of a change. It has no setting. */
export const RELIST_PERIOD_MS = 1000;

/** What a trial does with the pods of its plan. */
export type Driver = { kind: 'program' } | ServerDriver | KubeletDriver;

/** The measured program never ends. It is measured once ready, for as long as its load runs or for `durationMs`. */
export interface ServerDriver {
  kind: 'server';
  /** It is ready when it listens here, unless its pod has a readiness probe. */
  port?: number | undefined;
  durationMs?: number | undefined;
}

/** These measure the kubelet and the runtime, with copies of one idle pod. */
export type KubeletDriver = PodStarts | PodProbes | PodResizes;

export function drivesKubelet(driver: Driver): driver is KubeletDriver {
  return KUBELET_DRIVER_KINDS.some((kind) => kind === driver.kind);
}

export type DriverOf<Kind extends Driver['kind']> = Extract<Driver, { kind: Kind }>;

export interface PodStarts {
  kind: 'pod-starts';
  pods: number;
  batch: number;
  intervalMs: number;
  background: number;
  /** Each batch follows a pause, and the pauses cover this period evenly. */
  spreadMs: number;
  /** Untimed pods that start first. The last of them shows when the kubelet relists. */
  startedFirst: number;
}

export interface PodProbes {
  kind: 'pod-probes';
  pods: number;
  durationMs: number;
}

export interface PodResizes {
  kind: 'pod-resizes';
  pods: number;
  resource: 'cpu' | 'memory';
  /** The new limit, as a quantity. */
  limit: string;
}

export interface RepeatedProbe {
  container: string;
  /** As the kubelet's metrics label it. */
  type: 'Readiness' | 'Liveness';
  periodMs: number;
}

/** The probes that the kubelet runs for as long as the pod does. */
export function repeatedProbes({ containers }: V1PodSpec): RepeatedProbe[] {
  const listed = ({ name }: V1Container, type: RepeatedProbe['type'], probe?: V1Probe): RepeatedProbe[] =>
    probe ? [{ container: name, type, periodMs: 1000 * (probe.periodSeconds || 10) }] : [];
  return containers.flatMap((container) => [
    ...listed(container, 'Readiness', container.readinessProbe),
    ...listed(container, 'Liveness', container.livenessProbe),
  ]);
}
