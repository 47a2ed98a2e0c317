import { isDeepStrictEqual } from 'node:util';
import { criterionFor } from '../analysis/rules.js';
import { listOf } from '../analysis/wording.js';
import type { Warning } from '../base/warning.js';
import { drivesKubelet } from '../experiment/drivers.js';
import type { CaseDraft, CasePlan, Experiment, Interleave } from '../experiment/experiment.js';
import { distinctNodes, shareOneNode, usesHugePages } from '../experiment/residence.js';
import type { Capabilities } from '../experiment/target.js';
import type { Job } from '../job/load.js';
import type { Gate, WorkloadInfo } from '../result/format.js';
import { isDaemonMemory } from '../result/standard-metrics.js';
import { metricsLostInSlices } from '../workload/own-timings.js';

// With the freezer's, these stay within the ten sessions that sshd allows a connection.
const MOST_RESIDENT_NODES = 6;
const DAEMON_METRIC = /^(kubelet|runtime)_|^pod_start_s$/;

interface InterleaveInput extends Pick<Experiment, 'variants' | 'collectors'> {
  job: Job;
  provider: { name: string; capabilities: Capabilities };
  cases: readonly CaseDraft[];
  workloads: readonly WorkloadInfo[];
  gate: Gate | undefined;
}

export interface PlannedTurns extends Pick<Experiment, 'cases' | 'residentNodes'> {
  /** In the order of the cases: why the variants take no closer turns. */
  reasons: (string | undefined)[];
  warnings: Warning[];
}

/** Gives each case the closest way of taking turns that is sound, or the one that the job asks for. */
export function planTurns(input: InterleaveInput): PlannedTurns {
  const { job, variants, provider } = input;
  const { interleave: asked = 'auto' } = job.spec;
  const nodeCount = new Set(distinctNodes(variants)).size;
  const cannotSwitch =
    provider.capabilities.kubernetes && !shareOneNode(variants)
      ? obstacleToFreezing(input, nodeCount)
      : undefined;
  const cannotSlice = obstacleToFreezing(input, variants.length);
  const choices = input.cases.map((each): [Interleave, string?] => {
    if (asked === 'rounds' || asked === 'trials') return [asked];
    const unsound = objectionToSlices(each, input);
    if (unsound && asked === 'slices')
      throw job.file.errorAt(
        ['interleave'],
        `slices would mislead for ${each.workload}, ${each.scenario}: ${unsound}.`,
        'Use `auto`, which slices only where that is sound.',
      );
    if (!unsound && !cannotSlice) return ['slices'];
    if (measuresDaemons(each, input)) return ['rounds', unsound];
    return cannotSwitch ? ['rounds', cannotSwitch] : ['trials', unsound ?? cannotSlice];
  });
  const uses = (mode: Interleave): boolean => choices.some(([interleave]) => interleave === mode);
  const fallback = asked === 'slices' ? cannotSlice : asked === 'trials' && cannotSwitch;
  const instead =
    asked === 'trials' ? 'The kubelet is restarted for each trial' : 'Variants take turns by whole trials';
  return {
    cases: input.cases.map((each, index) => ({ ...each, interleave: choices[index]![0] })),
    residentNodes: uses('slices')
      ? variants.length
      : uses('trials') && !obstacleToFreezing(input, nodeCount)
        ? nodeCount
        : 1,
    reasons: choices.map(([, reason]) => reason),
    warnings: fallback ? [{ code: 'not-resident', message: `${instead}, since ${fallback}.` }] : [],
  };
}

function obstacleToFreezing(input: InterleaveInput, nodeCount: number): string | undefined {
  const { provider, variants, cases } = input;
  if (!provider.capabilities.ownsNode) return `the ${provider.name} provider cannot freeze a node`;
  if (variants.some(({ node }) => node.addons))
    return "add-ons may hold the host's devices, so only one node can be up";
  if (cases.some((each) => gatedMetrics(each, input).some(isDaemonMemory)))
    return "a daemon's memory gates, and only a restart gives a new sample of it";
  return nodeCount > MOST_RESIDENT_NODES
    ? `at most ${MOST_RESIDENT_NODES} nodes can be up at once`
    : undefined;
}

/** One long-lived kubelet differs from another for good, and its timers all fire when it thaws. */
function measuresDaemons(each: CaseDraft, input: InterleaveInput): boolean {
  return (
    input.provider.capabilities.kubernetes &&
    (drivesKubelet(each.driver) ||
      input.collectors.some(({ kind }) => kind === 'profile' || kind === 'scrape') ||
      gatedMetrics(each, input).some((metric) => DAEMON_METRIC.test(metric)))
  );
}

/** Each thaw refills the CFS quota and places the threads anew, and every clock runs on while a node is frozen. */
function objectionToSlices(each: CaseDraft, input: InterleaveInput): string | undefined {
  const plans = Object.values(each.plans);
  const placementsIn = ({ pods }: CasePlan): unknown =>
    pods.map(({ probed }) => Object.values(probed).map((expected) => ({ ...expected, seccomp: undefined })));
  if (measuresDaemons(each, input)) return "it measures the node's daemons";
  if (plans.length < 2) return 'there is only one variant';
  if (each.driver.kind !== 'program')
    return 'it is measured by the clock, which runs on while a node is frozen';
  if (each.expectsRejection) return 'its pod is meant to be rejected';
  if (plans.some((plan) => !isDeepStrictEqual(placementsIn(plan), placementsIn(plans[0]!))))
    return 'its CPUs or its quota differ between the variants';
  if (usesHugePages(each)) return 'two nodes would count on the same huge pages';
  const ofPods = plans.map(objectionToPods).find(Boolean);
  if (ofPods) return ofPods;
  const { interleave, budget } = input.job.spec;
  // A job that asks for neither keeps every metric that it has.
  const needed = interleave || budget ? gatedMetrics(each, input) : undefined;
  const lost = metricsLostInSlices(plans[0]!.pods[0]!.program!.output).filter(
    (name) => needed?.includes(name) ?? true,
  );
  return lost.length > 0 ? `its own ${listOf(lost)} would include frozen time` : undefined;
}

function objectionToPods({ pods: [pod, ...others] }: CasePlan): string | undefined {
  const { probed, program } = pod!;
  const { exclusiveCpus, quota } = probed[program!.container]!;
  if (exclusiveCpus === 0 && others.length > 0) return 'it shares its CPUs with a neighbour';
  if (quota && quota.cpus < (typeof program!.threads === 'number' ? program!.threads : 1))
    return 'its quota may throttle it';
  return program!.disk ? 'its disk works on while a node is frozen' : undefined;
}

function gatedMetrics(
  { workload, scenario }: CaseDraft,
  { workloads, gate = {} }: InterleaveInput,
): string[] {
  const info = workloads.find(({ name }) => name === workload)!;
  return Object.keys(info.metrics).filter(
    (metric) =>
      criterionFor(gate, info, scenario, metric).gating ||
      gate.limits?.some((limit) => limit.metric === metric),
  );
}
