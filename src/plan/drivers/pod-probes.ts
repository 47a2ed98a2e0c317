import type { V1Probe } from '@kubernetes/client-node';
import { formatDuration, parseDurationMs } from '../../base/duration.js';
import { repeatedProbes, type PodProbes } from '../../experiment/drivers.js';
import type { DriverPlanner } from './planner.js';

const PORT = 8080;
const PROBE_FIELDS = ['readinessProbe', 'livenessProbe'] as const;
const HANDLERS: Record<string, Pick<V1Probe, 'exec' | 'httpGet' | 'grpc'> | undefined> = {
  exec: { exec: { command: ['/idler', 'ok'] } },
  http: { httpGet: { port: PORT } },
  grpc: { grpc: { port: PORT } },
  none: undefined,
};
// The proof lets each pod be one probe short.
const LEAST_PERIODS = 3;
const MAX_DURATION_MS = 3_600_000;
// For estimates only: until every probe has run and the kubelet is quiet.
const SETTLE_S = 4;

export const podProbes: DriverPlanner<PodProbes> = {
  plan({ params: { pods = '1', probe = 'exec', period = '1s', duration = '10s' }, refuse }) {
    const periodSeconds = (parseDurationMs(period) ?? NaN) / 1000;
    const durationMs = parseDurationMs(duration) ?? NaN;
    if (!Number.isInteger(periodSeconds) || periodSeconds < 1)
      throw refuse(
        `cannot probe every ${JSON.stringify(period)}.`,
        'Give whole seconds, like 1s or 10s.',
        'period',
      );
    if (!(durationMs >= 1000 && durationMs <= MAX_DURATION_MS))
      throw refuse(
        `cannot measure for ${JSON.stringify(duration)}.`,
        'Give a duration from 1s to 1h.',
        'duration',
      );
    const handler = HANDLERS[probe];
    return {
      driver: { kind: 'pod-probes', pods: Number(pods), durationMs },
      idler: {
        args: ['serve', `${PORT}`],
        ...(handler && { readinessProbe: { ...handler, periodSeconds } }),
      },
    };
  },
  podCount: ({ pods }) => pods,
  patchable: PROBE_FIELDS,
  obstacle({ durationMs }, { pod }) {
    const unclear = PROBE_FIELDS.find((field) => {
      const probe = pod.spec.containers[0]![field];
      return probe && [probe.exec, probe.httpGet, probe.grpc, probe.tcpSocket].filter(Boolean).length !== 1;
    });
    if (unclear)
      return {
        reason: `its ${unclear} needs exactly one of exec, httpGet, grpc and tcpSocket`,
        hint: 'A patch merges into the probe that the workload has. `params: { probe: none }` leaves that out.',
      };
    const periodMs = Math.max(0, ...repeatedProbes(pod.spec).map((probe) => probe.periodMs));
    if (durationMs >= LEAST_PERIODS * periodMs) return undefined;
    return {
      reason: `${formatDuration(durationMs)} is too short to prove a probe that runs every ${formatDuration(periodMs)}`,
      hint: `Give it a \`duration\` of ${(LEAST_PERIODS * periodMs) / 1000}s or more.`,
    };
  },
  seconds: ({ durationMs }) => SETTLE_S + durationMs / 1000,
  describe: ({ pods, durationMs }) =>
    `${pods} idle pods under their probes for ${formatDuration(durationMs)}`,
};
