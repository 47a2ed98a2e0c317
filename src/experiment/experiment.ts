import type { V1Container, V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import type { CpuSet } from '../base/cpuset.js';
import { parseDurationMs } from '../base/duration.js';
import type { Machine } from '../base/machine.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { KubeObject } from '../job/manifests.js';
import type { MetricSource } from '../job/metric-sources.js';
import type { OutputRules } from '../job/output-rules.js';
import type { AddonSet } from './addon.js';
import type { Driver } from './drivers.js';
import type { ImageRecipe } from './image-recipe.js';
import type { Runtime } from './runtime.js';

/** All that a run does, as plain data. It is run, rendered, stored and compared as it stands. */
export interface Experiment {
  /** The first is the baseline. */
  variants: Variant[];
  /** A release, or a minor version for its newest patch. */
  apiServer: string;
  cases: Case[];
  /** By the names that pod specs use. */
  images: Record<string, ImageRecipe>;
  /** Started and discarded after each kubelet start, since the first pod is slower than the rest. */
  warmUp: PodPlan;
  collectors: CollectorSpec[];
  /** Where the harness and the node's daemons stay, in every variant. */
  reservedCpus: CpuSet;
  /** How many embedded nodes stay up, all but one frozen, if the host has room. With 1, kubelets are restarted. */
  residentNodes: number;
}

export interface Variant {
  name: string;
  node: NodeConfig;
  machine: Machine;
  /** Where pods run while no CPU is exclusive. */
  sharedPool: CpuSet;
  /** Never given to a container for its exclusive use. */
  reservedCpus: CpuSet;
  /** Absent without Kubernetes. */
  features?: PlannedFeature[] | undefined;
}

/** One of a variant's node settings. */
export interface PlannedFeature {
  name: string;
  /** Trials look for its effect, as the table of node features says. */
  isProvable?: boolean;
  /** Why it can have no effect on this node. */
  idle?: string;
}

/** Variants whose node is the same share it. */
export interface NodeConfig {
  /** The node that a variant chose in an existing cluster. */
  name?: string;
  kubelet: Kubelet;
  runtime: Runtime;
  /** Every variant has a set, perhaps empty, when any has add-ons. */
  addons?: AddonSet;
}

export interface Kubelet {
  version: string;
  /** The user's own build, which replaces the release. */
  binary?: string | undefined;
  config: KubeletSettings;
  args: string[];
  env: Record<string, string>;
}

/** The variants take turns every few milliseconds, after each trial, or after all their cases of a round. */
export type Interleave = 'slices' | 'trials' | 'rounds';

/** One workload in one scenario. Each variant runs every case once a round. */
export interface Case {
  workload: string;
  scenario: string;
  primary: string;
  driver: Driver;
  interleave: Interleave;
  /** The kubelet is meant to refuse its pod. */
  expectsRejection?: boolean;
  /** By variant name. */
  plans: Record<string, CasePlan>;
}

/** A case before it is decided how its variants take turns. */
export type CaseDraft = Omit<Case, 'interleave'>;

/** Stands for the measured pod's address in the spec of its load. */
export const SERVER_ADDRESS = '{{server}}';

export interface CasePlan {
  /** ConfigMaps and Secrets, under names that no other workload's have. */
  objects: KubeObject[];
  /** Started in order, the measured one first. */
  pods: PodPlan[];
}

export interface PodPlan {
  name: string;
  role: 'measured' | 'load' | 'neighbour';
  metadata?: Pick<V1ObjectMeta, 'labels' | 'annotations'> | undefined;
  spec: V1PodSpec;
  /** By container name. Empty for an idle pod. */
  probed: Record<string, ExpectedPlacement>;
  program?: Program;
}

/** The container whose command is held until the trial releases it, and whose output is read. */
export interface Program {
  container: string;
  /** Absent where the command's thread count is not ours to know. */
  threads?: number | 'auto';
  /** Runs the command again and again until stopped. */
  repeats?: boolean;
  /** It never ends by itself, and may print without limit. */
  lasts?: boolean;
  /** The probe sets no seccomp filter of its own, and so misses the counters of threads that end early. */
  unfiltered?: boolean;
  /** A folder that must be on a real disk. */
  disk?: string | undefined;
  timeoutMs: number;
  output: OutputRules;
}

/** What the kubelet's rules promise a container. Each trial proves all of it from inside. */
export interface ExpectedPlacement {
  /** 0 in the shared pool. */
  exclusiveCpus: number;
  wholeCores?: boolean;
  /** The most NUMA nodes that its CPUs may lie on. */
  numaNodes?: number;
  /** The most NUMA nodes that it may take memory from. */
  memoryNodes?: number;
  /** Its memory must be on the NUMA nodes of its CPUs. */
  memoryBesideCpus?: boolean;
  /** Absent where the kubelet's version decides, as for exclusive CPUs. Null is no quota. */
  quota?: { cpus: number; periodMs: number } | null;
  /** Whether a seccomp filter must be in force, or must not. */
  seccomp?: boolean;
}

export type CollectorSpec =
  | { kind: 'features'; counters: string[] }
  | { kind: 'probe' | 'daemons' | 'addons' | 'profile' }
  | { kind: 'scrape'; sources: MetricSource[]; podResources: boolean };

/** The container that runs its program. An idle pod has none. */
export function programContainerOf({ spec, program }: PodPlan): V1Container | undefined {
  return spec.containers.find(({ name }) => name === program?.container);
}

export function podsOf({ cases, warmUp }: Experiment, variant: string): PodPlan[] {
  return [warmUp, ...cases.flatMap(({ plans }) => plans[variant]!.pods)];
}

/** How long the CPU manager may take to move a running container off CPUs that became exclusive. */
export function reconcilePeriodMs({ kubelet }: NodeConfig): number {
  return parseDurationMs(String(kubelet.config.cpuManagerReconcilePeriod)) || 10_000;
}

/** Whether some variant's measured pod or load may run on the reserved CPUs, beside the node's daemons. */
export function mayMeetDaemons({ plans }: Case): boolean {
  return Object.values(plans)
    .flatMap(({ pods }) => pods)
    .some(
      ({ role, probed, program }) =>
        role !== 'neighbour' && program && probed[program.container]!.exclusiveCpus === 0,
    );
}
