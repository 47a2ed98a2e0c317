import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seededRandom } from '../../src/base/random.js';
import type { ResultSet, Run, Trial } from '../../src/result/format.js';
import { STANDARD_METRICS } from '../../src/result/standard-metrics.js';
import { writeRun, writeTrials } from '../../src/result/writer.js';

export const MACHINE = {
  architecture: 'x86_64',
  cpuModel: 'Synthetic CPU',
  cpus: [0, 1].map((id) => ({ id, core: id, socket: 0, numaNode: 0 })),
  memoryBytes: 8 * 2 ** 30,
  kernel: '6.1.0',
  cgroupVersion: 2 as const,
};

/** Standard normal deviates, the same for the same seed. */
export function seededNormal(seed: number) {
  const random = seededRandom(seed);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export interface SyntheticOptions {
  /** Each variant's time_s before noise. The first is the baseline. */
  variants?: Record<string, number>;
  workloads?: string[];
  scenarios?: string[];
  rounds?: number;
  /** The standard deviation of log time. */
  noise?: number;
  seed?: number;
  /** False leaves out rounds and the fingerprint, as an import does. */
  paired?: boolean;
  run?: Partial<Run>;
  /** Returns fields to replace in a trial, or null to drop it. `metrics` are merged. */
  trial?: (trial: Trial, normal: () => number) => Partial<Trial> | null | undefined;
}

/** A made-up result set in memory. */
export function syntheticSet(options: SyntheticOptions = {}): ResultSet {
  const { variants = { none: 1, static: 1 }, workloads = ['npb-cg'], scenarios = ['aggressor'] } = options;
  const { rounds = 10, noise = 0.005, seed = 1, paired = true } = options;
  const normal = seededNormal(seed);
  const trials: Trial[] = [];
  for (let round = 1; round <= rounds; round++) {
    for (const [variant, seconds] of Object.entries(variants)) {
      for (const workload of workloads) {
        for (const scenario of scenarios) {
          const metrics = { time_s: seconds * Math.exp(noise * normal()) };
          const trial: Trial = { round, variant, scenario, workload, status: 'ok', metrics };
          const changes = options.trial?.(trial, normal);
          if (!paired) delete trial.round;
          if (changes !== null)
            trials.push({ ...trial, ...changes, metrics: { ...metrics, ...changes?.metrics } });
        }
      }
    }
  }
  const run: Run = {
    formatVersion: 1,
    status: 'complete',
    name: 'synthetic',
    nodebenchVersion: '0.0.0',
    ...(paired
      ? { provider: 'local', rounds, seed, fingerprint: { machine: MACHINE } }
      : { provider: 'import', fingerprint: {} }),
    variants: Object.keys(variants).map((name) => ({ name })),
    workloads: workloads.map((name) => ({
      name,
      scenarios,
      primary: 'time_s',
      metrics: { time_s: { unit: 's', better: 'lower' }, ...STANDARD_METRICS },
      owners: ['alice'],
    })),
    warnings: [],
    ...options.run,
  };
  return { directory: 'results/synthetic', run, trials, warnings: [] };
}

/** A `trial` option that adds what the probe would see if `static` were pinned and the rest shared CPUs. */
export function probed(
  { variant, scenario, metrics: { time_s } }: Trial,
  normal: () => number,
): Partial<Trial> {
  const pinned = variant === 'static';
  const near = (value: number) => value * Math.exp(0.03 * normal());
  const cpu_s = Math.min(time_s * 0.99, near(0.5));
  const hasNeighbour = scenario !== 'alone';
  return {
    metrics: {
      wall_s: time_s + 0.01,
      cpu_s,
      runqueue_wait_s: time_s - cpu_s,
      throttled_s: pinned ? 0 : near(0.004),
      steal_s: 0,
      migrations_count: pinned ? 0 : Math.round(near(40)),
      pod_start_s: near(0.3),
      ...(hasNeighbour && { neighbour_work_per_s: near(pinned ? 1000 : 1500) }),
    },
    placement: { cpus: pinned ? '1' : '0-1', exclusive: pinned, quotaCpus: pinned ? null : 1 },
    ...(hasNeighbour && { neighbour: { name: scenario, cpus: pinned ? '0' : '0-1' } }),
    labels: { threads: '1' },
  };
}

/** Writes the set to a temporary folder that goes when the test ends, and returns the folder. */
export async function savedSet(context, set: ResultSet): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), 'nodebench-set-'));
  context.onTestFinished(() => rm(directory, { recursive: true }));
  await writeRun(directory, set.run);
  await writeTrials(directory, set.trials);
  return directory;
}

/** A made-up server under load. Each variant has its p99 and the share of CFS periods in which it is throttled. */
export function serverSet(
  variants: Record<string, [p99: number, throttled: number]>,
  options: SyntheticOptions = {},
) {
  const metrics = { p99_ms: { unit: 'ms', better: 'lower' } as const, ...STANDARD_METRICS };
  return syntheticSet({
    variants: Object.fromEntries(Object.keys(variants).map((name) => [name, 1])),
    workloads: ['server'],
    scenarios: ['alone'],
    ...options,
    trial: (trial, normal) => {
      const [p99, throttled] = variants[trial.variant];
      return {
        metrics: {
          p99_ms: p99 * Math.exp(0.05 * normal()),
          wall_s: 5,
          cpu_s: 2,
          throttled_s: throttled,
          throttled_periods_count: 50 * throttled,
        },
        placement: { cpus: '0-1', exclusive: false, quotaCpus: throttled ? 0.5 : null, quotaPeriodMs: 100 },
        containers: [
          { pod: 'load', role: 'load', container: 'wrk', placement: { cpus: '0', exclusive: false } },
        ],
        ...options.trial?.(trial, normal),
      };
    },
    run: {
      workloads: [{ name: 'server', scenarios: ['alone'], primary: 'p99_ms', metrics }],
      ...options.run,
    },
  });
}

/** A made-up sweep of the quota period, from each value's time_s. A name such as `static/10ms` has a base. */
export function sweepSet(variants: Record<string, number>, options: SyntheticOptions = {}) {
  const swept = Object.keys(variants).map((name) => {
    const [value, base] = name.split('/').reverse();
    return { name, sweep: { base, values: { 'kubelet.cpuCFSQuotaPeriod': value } } };
  });
  return syntheticSet({ variants, noise: 0.03, ...options, run: { variants: swept, ...options.run } });
}
