import type { Machine } from '../base/machine.js';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { describeScrapedMetrics, needsPodResources, sourcesOf } from '../collect/sources.js';
import type { Job } from '../job/load.js';
import type { AddonSet } from '../experiment/addon.js';
import type { Capabilities, ExistingNode } from '../experiment/target.js';
import {
  programContainerOf,
  type Case,
  type CaseDraft,
  type CollectorSpec,
  type Experiment,
  type Variant,
} from '../experiment/experiment.js';
import { requestOf } from '../experiment/pod-resources.js';
import { apiServerVersion } from '../experiment/versions.js';
import type { Gate, WorkloadInfo } from '../result/format.js';
import { inferDirection } from '../result/import/direction.js';
import { LOAD_METRICS, STANDARD_METRICS } from '../result/standard-metrics.js';
import type { JobWorkloads, Workload } from '../workload/load.js';
import { addonAdvice, addonSeconds, withAddonSets } from './addons.js';
import {
  directionAdvice,
  lifetimeAdvice,
  referenceAdvice,
  replyAdvice,
  threadAdvice,
  variantAdvice,
} from './advice.js';
import { planCases } from './cases.js';
import { withDriverGates } from './drivers/gates.js';
import { roundSeconds, startSeconds } from './estimate.js';
import { planOnNodes } from './existing-nodes.js';
import { featureCollectors, planFeatures } from './features.js';
import { countGatingMetrics, planGate } from './gate.js';
import { planTurns } from './interleave.js';
import { planLength, type Length } from './length.js';
import { refuseUnprofilableKubelets } from './profile.js';
import { runtimeAdvice } from './runtime.js';
import { Scenarios } from './scenarios.js';
import { scheduleRounds, type Round } from './schedule.js';
import { refuseUnsupported } from './support.js';
import { planVariants } from './variants.js';

export interface PlanInput {
  job: Job;
  workloads: JobWorkloads;
  machine: Machine;
  provider: { name: string; capabilities: Capabilities };
  /** By variant, where variants choose among existing nodes. `machine` is then the baseline's. */
  nodes?: readonly ExistingNode[] | undefined;
  /** By variant. Absent when the job has none. */
  addons?: readonly AddonSet[] | undefined;
  /** For a job that names none. */
  seed: number;
}

export interface Plan
  extends Omit<PlanInput, 'workloads' | 'nodes' | 'addons'>, Pick<Length, 'expectedRounds' | 'budget'> {
  experiment: Experiment;
  /** With a budget, the most rounds that may run. */
  schedule: Round<Variant, Case>[];
  trialCount: number;
  /** As results describe them, in the order of `loaded.listed`. */
  workloads: WorkloadInfo[];
  loaded: JobWorkloads;
  gate: Gate | undefined;
  estimatedMs: number;
  /** In the order of the cases: why the variants take no closer turns. */
  turnReasons: (string | undefined)[];
  warnings: Warning[];
}

/** Decides every trial and what it must prove. Throws an input error for a job that cannot work here. */
export function makePlan(input: PlanInput): Plan {
  const { job, workloads: loaded, machine, provider, nodes, addons, seed: fallbackSeed } = input;
  refuseUnsupported(job, loaded, provider);
  // Pods are the same size in every variant, so the smallest node sizes them.
  const [smallest = machine] = (nodes ?? [])
    .map((node) => node.machine)
    .sort((a, b) => a.cpus.length - b.cpus.length);
  const scenarios = new Scenarios(job, loaded, smallest, provider.capabilities);
  const largestPod = Math.max(...loaded.listed.map(({ workload }) => scenarios.ownMillicores(workload)));
  const bare = nodes
    ? planOnNodes(job, nodes)
    : planVariants(job, machine, provider.capabilities, largestPod);
  const variants = addons ? withAddonSets(job, bare, addons) : bare;
  const apiServer = apiServerVersion(
    variants.map(({ node }) => node.kubelet),
    job.spec.kubernetes,
  );
  const { warnings: podAdvice, ...planned } = planCases({
    job,
    workloads: loaded,
    scenarios,
    variants,
    provider,
    apiServer,
  });
  const features = provider.capabilities.kubernetes
    ? planFeatures(job, variants, planned.cases, apiServer)
    : [];
  const nodeVariants = variants.map(({ name, node, machine: own, sharedPool, reservedCpus }, index) => ({
    name,
    node,
    machine: own,
    sharedPool,
    reservedCpus,
    features: features[index]?.features,
  }));
  refuseUnprofilableKubelets(job, variants);
  const collectors = [...featureCollectors(nodeVariants), ...planCollectors(input)];
  const workloads = loaded.listed.map(({ workload }) =>
    describeWorkload(
      job,
      workload,
      planned.cases.filter((each) => each.workload === workload.name),
    ),
  );
  const gate = planGate(job, workloads);
  const turns = planTurns({
    job,
    provider,
    variants: nodeVariants,
    cases: planned.cases,
    collectors,
    workloads,
    gate,
  });
  const { cases, residentNodes } = turns;
  const experiment: Experiment = {
    variants: nodeVariants,
    apiServer,
    ...planned,
    cases,
    collectors,
    reservedCpus: variants[0]!.reservedCpus,
    residentNodes,
  };
  const { seed = fallbackSeed } = job.spec;
  const round = {
    trials: variants.length * cases.length,
    comparisons: countGatingMetrics(workloads, gate) * (variants.length - 1),
    seconds: roundSeconds(experiment, loaded) + addonSeconds(variants, cases.length),
  };
  const { rounds, expectedRounds, budget, warnings: lengthAdvice } = planLength(job, round);
  const gated = withDriverGates(input, experiment, { workloads, gate, rounds: expectedRounds });
  const estimatedMs = 1000 * (startSeconds(experiment) + (budget?.seconds ?? rounds * round.seconds));
  return {
    job,
    machine,
    provider,
    seed,
    experiment,
    loaded,
    expectedRounds,
    budget,
    trialCount: expectedRounds * round.trials,
    workloads,
    gate: gated.gate,
    schedule: scheduleRounds(experiment.variants, cases, rounds, seed),
    estimatedMs,
    turnReasons: turns.reasons,
    warnings: [
      ...features.flatMap(({ warnings }) => warnings),
      ...variantAdvice(variants),
      ...podAdvice,
      ...addonAdvice(variants),
      ...runtimeAdvice(job),
      ...threadAdvice(cases),
      ...referenceAdvice(cases),
      ...loaded.listed.flatMap(({ workload }) => [...directionAdvice(workload), ...replyAdvice(workload)]),
      ...turns.warnings,
      ...lengthAdvice,
      ...gated.warnings,
      ...lifetimeAdvice(job.spec.target, estimatedMs),
    ],
  };
}

function planCollectors({ job, addons }: PlanInput): CollectorSpec[] {
  const scrape = { kind: 'scrape', sources: sourcesOf(job), podResources: needsPodResources(job) } as const;
  return [
    ...(scrape.podResources || scrape.sources.length > 0 ? [scrape] : []),
    ...(addons ? [{ kind: 'addons' } as const] : []),
    // Outside the next two, so that they do not count the work of starting and writing a profile.
    ...(job.spec.profile ? [{ kind: 'profile' } as const] : []),
    { kind: 'probe' },
    { kind: 'daemons' },
  ];
}

function describeWorkload(job: Job, workload: Workload, cases: readonly CaseDraft[]): WorkloadInfo {
  const { name, primary, params, owners, definition, load } = workload;
  const metrics = {
    ...mapValues({ ...load?.definition.metrics, ...definition.metrics }, ({ unit, better }, metric) => ({
      unit,
      better: better ?? inferDirection(metric, unit) ?? 'lower',
    })),
    ...STANDARD_METRICS,
    ...(load && LOAD_METRICS),
    ...describeScrapedMetrics(job),
  };
  const sizes = Object.values(cases[0]!.plans).flatMap(({ pods: [pod] }) => {
    const container = programContainerOf(pod!);
    const { threads } = pod!.program ?? {};
    return container
      ? {
          cpus: requestOf(container, 'cpu') / 1000,
          memoryBytes: requestOf(container, 'memory'),
          threads: threads === 'auto' ? undefined : threads,
        }
      : [];
  });
  const size = mapValues(sizes[0] ?? {}, (value: number | undefined, key) =>
    sizes.every((other) => other[key as keyof typeof other] === value) ? value : undefined,
  );
  return {
    name,
    scenarios: cases.map(({ scenario }) => scenario),
    primary,
    metrics,
    params,
    ...size,
    owners,
  };
}
