import type { Duplex } from 'node:stream';
import type { CpuSet } from '../base/cpuset.js';
import type { NodeUsage, PodCpu } from '../cluster/cgroup-figures.js';
import type { ProbeSession } from '../pods/probe-session.js';
import type { CommandResult } from '../host/host.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { KubeClient } from '../kube/client.js';
import type { Component, Trial } from '../result/format.js';
import type { Workload } from '../workload/load.js';
import type { AddonSet } from '../addons/addon.js';

export interface VariantSetup {
  name: string;
  kubelet: KubeletSettings;
  kubernetes: string;
  kubeletBinary?: string | undefined;
  nodeSelector?: Record<string, string> | undefined;
  /** Every variant has one, perhaps empty, when any has add-ons. */
  addonSet?: AddonSet;
}

export interface TestbedSetup {
  variants: readonly VariantSetup[];
  /** Everything that may be launched. */
  workloads: readonly Workload[];
  /** Where the harness and the node's daemons stay. */
  reservedCpus: CpuSet;
}

export interface PodRequest {
  workload: Workload;
  /** A Guaranteed pod has limits equal to its requests; a Burstable one has no CPU limit. */
  qos: 'Guaranteed' | 'Burstable';
  millicores: number;
  memoryBytes: number;
  env: Record<string, string>;
  extraArgs?: string[];
  /** Runs the command again and again until stopped. */
  repeat?: boolean;
}

/** A trouble that costs one trial, and not the run. */
export class TrialFault extends Error {
  readonly status: Exclude<Trial['status'], 'ok'>;
  readonly kind: string;

  constructor(status: TrialFault['status'], kind: string, reason: string) {
    super(reason);
    this.status = status;
    this.kind = kind;
  }
}

/** The node did not do in time what a trial needs, and may do no better for the next. */
export class NodeStall extends TrialFault {
  constructor(reason: string) {
    super('failed', 'node', reason);
  }
}

/** A pod whose probe is running, and holds the workload until released. */
export interface HeldPod {
  /** Absent without Kubernetes. */
  name?: string;
  probe: ProbeSession;
  /** When it was asked for, on the `performance.now()` clock. */
  requestedAtMs: number;
  /** Why the probe fell silent. */
  explainSilence(signal: AbortSignal): Promise<TrialFault>;
  /** The pod's own cgroup, above its container's, where the provider can see it. */
  readPodCpu?(): Promise<PodCpu>;
}

export interface ClusterAccess {
  client: KubeClient;
  /** The namespace of trial pods. */
  namespace: string;
  /** The node of the current variant. */
  nodeName(): string;
  /** Runs a command as root on the node, where the provider can. */
  runOnNode?: (command: readonly string[]) => Promise<CommandResult>;
  /** Connects to a Unix socket on the node, where the provider can. */
  connectToSocket?: (path: string, signal: AbortSignal) => Promise<Duplex>;
}

/** A node that runs trials. Its methods may throw a TrialFault; anything else ends the run. */
export interface Testbed {
  components: Record<string, Component>;
  /** By variant name, as far as they are known before they start. */
  kubelets: Record<string, Component>;
  /** By variant name, then by add-on name. Absent when the job has none. */
  addons?: Record<string, Record<string, Component>>;
  /** Aborts when the node fails. */
  lost: AbortSignal;
  /** Opens the cluster to kubectl, where there is one of our own. */
  kubeconfig?: string;
  /** Absent without Kubernetes. */
  cluster?: ClusterAccess;
  workloadDigest(workload: Workload): string | undefined;
  /** Resolves with the kubelet's effective configuration, where there is a kubelet. */
  switchTo(variant: VariantSetup, signal: AbortSignal): Promise<KubeletSettings | undefined>;
  /** Throws if the cluster would refuse this pod or its objects. Creates nothing. */
  validate?(request: PodRequest, signal: AbortSignal): Promise<void>;
  launch(request: PodRequest, signal: AbortSignal): Promise<HeldPod>;
  /** Starts a pod that does nothing. Resolves with the milliseconds from its create call until it was seen Running. */
  startIdlePod?(signal: AbortSignal): Promise<number>;
  /** Throws a TrialFault unless the add-ons still run as they did when ready. Resolves once they are off these CPUs. */
  proveAddons?(exclusiveCpus: CpuSet, signal: AbortSignal): Promise<void>;
  /** Resolves once the containers of every pod started so far are gone. */
  removePods(signal: AbortSignal): Promise<void>;
  /** Resolves once the kubelet has no work left from removed pods, where the provider can tell. */
  settle?(signal: AbortSignal): Promise<void>;
  readUsage?(): Promise<NodeUsage>;
  /** What each daemon has logged since the last call. */
  takeLogs?(): Promise<Record<string, string>>;
  close(): Promise<void>;
}
