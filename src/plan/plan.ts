import { sum } from 'simple-statistics';
import { criterionFor } from '../analysis/rules.js';
import type { CpuSet } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { describeScrapedMetrics } from '../collect/sources.js';
import type { Job } from '../job/load.js';
import type { AddonSet } from '../addons/addon.js';
import type { ExistingNode, Provider } from '../provider/provider.js';
import type { Gate, WorkloadInfo } from '../result/format.js';
import { STANDARD_METRICS } from '../result/standard-metrics.js';
import { defaultRounds } from '../stats/rounds.js';
import type { JobWorkloads, Workload } from '../workload/load.js';
import { addonAdvice, addonSeconds, withAddonSets } from './addons.js';
import { lifetimeAdvice, roundsAdvice, threadAdvice, variantAdvice } from './advice.js';
import { millicoresOf, planCells, refuseOverruledEnv, type Cell } from './cases.js';
import { planOnNodes } from './existing-nodes.js';
import { refuseMisfit } from './fit.js';
import { planGate } from './gate.js';
import { podStartsOf, podStartsSeconds, refuseImpossibleStarts } from './pod-starts.js';
import { scheduleRounds, type Round } from './schedule.js';
import { refuseUnsupported } from './support.js';
import { planVariants, type PlannedVariant } from './variants.js';

const MAX_TRIALS = 100_000;

// What the harness adds on a small machine, for estimates only.
const OVERHEAD_S = { start: 6, variant: 2.8, pod: 0.7 };

export interface PlanInput {
  job: Job;
  workloads: JobWorkloads;
  machine: Machine;
  provider: Pick<Provider, 'name' | 'capabilities'>;
  /** By variant, where variants choose among existing nodes. `machine` is then the baseline's. */
  nodes?: readonly ExistingNode[] | undefined;
  /** By variant. Absent when the job has none. */
  addons?: readonly AddonSet[] | undefined;
  /** For a job that names none. */
  seed: number;
}

export interface Plan extends Omit<PlanInput, 'workloads' | 'nodes' | 'addons'> {
  variants: PlannedVariant[];
  cells: Cell[];
  schedule: Round<PlannedVariant, Cell>[];
  trialCount: number;
  /** Where the harness and the node's daemons stay, in every variant. */
  reservedCpus: CpuSet;
  workloads: WorkloadInfo[];
  /** Its pod is started and discarded after each kubelet start. */
  warmUp: Workload;
  gate: Gate | undefined;
  estimatedMs: number;
  warnings: Warning[];
}

/** Decides every trial and what it must prove. Throws an input error for a job that cannot work here. */
export function makePlan(input: PlanInput): Plan {
  const { job, workloads: loaded, machine, provider, nodes, addons, seed: fallbackSeed } = input;
  refuseUnsupported(job, loaded, provider);
  const largestPod = Math.max(...loaded.listed.map(({ workload }) => millicoresOf(workload, machine)));
  const bare = nodes
    ? planOnNodes(job, nodes)
    : planVariants(job, machine, provider.capabilities, largestPod);
  const variants = addons ? withAddonSets(job, bare, addons) : bare;
  // Pods are the same size in every variant, so the smallest node sizes them.
  const [smallest] = variants.map((variant) => variant.machine).sort((a, b) => a.cpus.length - b.cpus.length);
  const cells = planCells(
    job,
    loaded,
    smallest!,
    Math.min(...variants.map(({ reservation }) => reservation.allocatableMillicores)),
  );
  for (const cell of cells) {
    for (const variant of variants) {
      refuseMisfit(job, cell, variant);
      refuseOverruledEnv(job, cell, variant);
      refuseImpossibleStarts(job, cell, variant);
    }
  }
  const workloads = loaded.listed.map((_, index) =>
    describeWorkload(
      job,
      cells.filter((cell) => cell.index === index),
    ),
  );
  const gate = planGate(job, workloads);
  const comparisons = countGatingMetrics(workloads, gate) * (variants.length - 1);
  const { rounds = defaultRounds(comparisons), seed = fallbackSeed } = job.spec;
  const trialCount = rounds * variants.length * cells.length;
  if (trialCount > MAX_TRIALS) {
    throw job.file.errorAt(
      ['rounds'],
      `this job has ${trialCount} trials, past the limit of ${MAX_TRIALS}.`,
      'Split it into several jobs.',
    );
  }
  const passSeconds =
    OVERHEAD_S.variant +
    sum(cells.map(({ pod, neighbour }) => secondsOf(pod.workload) + OVERHEAD_S.pod * (neighbour ? 2 : 1)));
  const estimatedMs =
    1000 *
    (OVERHEAD_S.start + rounds * (variants.length * passSeconds + addonSeconds(variants, cells.length)));
  return {
    job,
    machine,
    provider,
    seed,
    variants,
    cells,
    trialCount,
    workloads,
    gate,
    schedule: scheduleRounds(variants, cells, rounds, seed),
    reservedCpus: variants[0]!.reservation.cpus,
    warmUp: loaded.aggressor,
    estimatedMs,
    warnings: [
      ...variantAdvice(variants),
      ...addonAdvice(variants),
      ...threadAdvice(cells, variants),
      ...roundsAdvice(rounds, comparisons),
      ...lifetimeAdvice(job.spec.target, estimatedMs),
    ],
  };
}

function secondsOf({ source, params, estimatedSeconds }: Workload): number {
  return source.kind === 'pod-starts' ? podStartsSeconds(podStartsOf(params)) : estimatedSeconds;
}

function describeWorkload(job: Job, cells: readonly Cell[]): WorkloadInfo {
  const { workload, millicores, memoryBytes, threads } = cells[0]!.pod;
  const { name, primary, params, owners, definition, source } = workload;
  const metrics = {
    ...mapValues(definition.metrics, ({ unit, better }) => ({ unit, better })),
    ...STANDARD_METRICS,
    ...describeScrapedMetrics(job),
  };
  const size =
    source.kind === 'pod-starts'
      ? {}
      : { cpus: millicores / 1000, memoryBytes, threads: threads === 'auto' ? undefined : threads };
  return {
    name,
    scenarios: cells.map(({ scenario }) => scenario),
    primary,
    metrics,
    params,
    ...size,
    owners,
  };
}

function countGatingMetrics(workloads: readonly WorkloadInfo[], gate: Gate = {}): number {
  return workloads.flatMap((workload) =>
    workload.scenarios.flatMap((scenario) =>
      Object.keys(workload.metrics).filter((metric) => criterionFor(gate, workload, scenario, metric).gating),
    ),
  ).length;
}
