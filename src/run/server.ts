import { setTimeout as sleep } from 'node:timers/promises';
import { cpusInBoth, formatCpuList } from '../base/cpuset.js';
import { formatDuration } from '../base/duration.js';
import { DeadlineError, withDeadline } from '../base/waiting.js';
import type { Evidence } from '../collect/evidence.js';
import type { ServerDriver } from '../experiment/drivers.js';
import { containersOf } from '../experiment/pod-resources.js';
import { programProbe, TrialFault, type HeldPod } from '../pods/bench-node.js';
import type { MeasurementRecord, PlacementFields } from '../pods/probe-record.js';
import { awaitProbe, exitFault } from './probe-answers.js';
import type { TrialContext } from './trial-context.js';

const PORT_POLL_MS = 50;
const SATURATED_SHARE = 0.9;
const THROTTLED_SHARE = 0.1;
/** Of the 99th percentile of latency, which a load's own lateness may make up. */
const LATE_SHARE = 0.5;
const LAST_WORDS_MS = 500;

/** Resolves once the server can take its load. */
export async function awaitReady(
  { podTimeoutMs, signal }: TrialContext,
  server: HeldPod,
  { port }: ServerDriver,
): Promise<void> {
  const probe = programProbe(server);
  const hasProbe = containersOf(server.plan.spec).some(({ readinessProbe }) => readinessProbe);
  const timeoutMs = Math.min(podTimeoutMs, server.plan.program!.timeoutMs);
  let symptom = hasProbe ? 'its readiness probe never passed' : `it never listened on port ${port}`;
  async function listening(waiting: AbortSignal): Promise<void> {
    while (port !== undefined) {
      const { ports = [], loopback_ports: local = [] } = await awaitProbe(
        server,
        probe.askPorts(),
        timeoutMs,
        waiting,
      );
      if (ports.includes(port)) return;
      if (local.includes(port))
        symptom = `it listens on port ${port} of loopback only, which its load cannot reach`;
      else if (ports.length > 0)
        symptom = `it listens on port ${[...new Set(ports)].join(', ')}, and not on ${port}`;
      await sleep(PORT_POLL_MS, undefined, { signal: waiting });
    }
  }
  try {
    await withDeadline({ what: 'the server', timeoutMs, signal }, (waiting) =>
      whileAlive(server, waiting, hasProbe ? server.ready!(waiting) : listening(waiting)),
    );
  } catch (error) {
    if (!(error instanceof DeadlineError)) throw error;
    throw new TrialFault(
      'failed',
      'server',
      `it was not ready after ${formatDuration(timeoutMs)}: ${symptom}`,
    );
  }
}

/** Measures the running server while `drive` lasts. */
export async function measureServer(
  { podTimeoutMs, signal }: TrialContext,
  server: HeldPod,
  drive: () => Promise<unknown>,
): Promise<MeasurementRecord> {
  const probe = programProbe(server);
  probe.mark();
  // The probe answers in order, so the mark is set once this returns.
  await awaitProbe(server, probe.askPlacement(), podTimeoutMs, signal);
  // A load fails when its server dies, and the server's end is the better reason.
  const driven = drive().catch((error: unknown) => sleep(LAST_WORDS_MS).then(() => Promise.reject(error)));
  await whileAlive(server, signal, driven);
  probe.askFigures();
  const record = await awaitProbe(server, probe.measurement, podTimeoutMs, signal);
  if (!record.stopped) throw endOf(server, record);
  return record;
}

function whileAlive<T>(server: HeldPod, signal: AbortSignal, work: Promise<T>): Promise<T> {
  const ended = programProbe(server).measurement.then(
    (record) => endOf(server, record),
    () => server.explainSilence(signal),
  );
  return Promise.race([work, ended.then((fault) => Promise.reject(fault))]);
}

function endOf(server: HeldPod, record: MeasurementRecord): TrialFault {
  const fault = exitFault(record, programProbe(server).output);
  const reason =
    fault?.message ?? 'it exited with code 0, as does a server that puts itself in the background';
  return new TrialFault(
    'failed',
    fault?.kind === 'oom' ? 'oom' : 'server',
    `the server ended early: ${reason}`,
  );
}

/** Doubts that the figures describe the server rather than its load. */
export function addLoadDoubts(
  evidence: Evidence,
  server: PlacementFields,
  load: HeldPod,
  record: MeasurementRecord,
): void {
  const { wall_s: wall, cpu_s: cpu, runqueue_wait_s: waited, throttled_s: throttled, cpus } = record;
  const { threads } = load.plan.program!;
  evidence.add('load_cpu_ratio', (cpu ?? NaN) / wall);
  const shared = cpusInBoth(cpus, server.cpus);
  if (shared.length > 0) {
    const message = `The load shared CPUs ${formatCpuList(shared)} with the server, so each may have delayed the other.`;
    evidence.warnings.push({ code: 'load-shares-cpus', message });
  }
  const { send_lag_p99_ms: lag = 0, p99_ms: latency = Infinity } = evidence.metrics;
  const runnableShare = ((cpu ?? 0) + (waited ?? 0)) / wall / (typeof threads === 'number' ? threads : 1);
  const symptom =
    (runnableShare >= SATURATED_SHARE && 'was never idle') ||
    ((throttled ?? 0) / wall >= THROTTLED_SHARE && 'was throttled') ||
    (lag >= LATE_SHARE * latency && 'was itself late in sending');
  if (!symptom) return;
  const message = `The load generator ${symptom}, so the figures may show its limit and not the server's. Give it more CPU, or ask less of it.`;
  evidence.warnings.push({ code: 'load-bottleneck', message });
}
