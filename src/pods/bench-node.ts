import type { Duplex } from 'node:stream';
import type { CpuSet } from '../base/cpuset.js';
import { DeadlineError, withDeadline, type Deadline } from '../base/waiting.js';
import type { NodeUsage, PodCpu } from '../cluster/cgroup-figures.js';
import type { Relayed } from '../cluster/relay.js';
import type { Timeline } from '../cluster/timeline.js';
import type { PodPlan } from '../experiment/experiment.js';
import type { CommandResult } from '../host/host.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { KubeClient } from '../kube/client.js';
import type { Component, Trial } from '../result/format.js';
import type { PlacementRecord } from './probe-record.js';
import type { ProfiledProgram } from '../result/profile.js';
import type { ProbeSession } from './probe-session.js';

/** One variant's node, during its turn. Its methods may throw a TrialFault; anything else ends the run. */
export interface BenchNode {
  facts: NodeFacts;
  /** Absent without Kubernetes. */
  cluster?: ClusterAccess;
  /** Absent unless it is one of several that are frozen in turn. */
  resident?: { index: number; timeline: Timeline };
  /** Resolves once its probes answer, or, if it has none, once it is seen Running. */
  launch(pod: PodPlan, signal: AbortSignal): Promise<HeldPod>;
  /** Resolves once the containers of every pod started so far are gone. */
  clear(signal: AbortSignal): Promise<void>;
}

export interface NodeFacts {
  /** What the kubelet says that it uses. Absent without Kubernetes. */
  kubeletConfig?: KubeletSettings;
  /** The API server and the runtime, by name. */
  components: Record<string, Component>;
  /** Its kubelet has not run a pod of ours yet. */
  isCold: boolean;
}

/** A pod whose probes are running, and hold its program until released. */
export interface HeldPod {
  plan: PodPlan;
  /** Absent without Kubernetes. */
  name?: string;
  /** By container name. */
  probes: Record<string, ProbeSession>;
  /** What its init containers saw before they ran. */
  initPlacements?: Record<string, PlacementRecord>;
  /** When it was asked for, on the `performance.now()` clock. */
  requestedAtMs: number;
  /** Likewise when an idle pod was seen Running. */
  runningAtMs?: number;
  /** Why a probe fell silent. */
  explainSilence(signal: AbortSignal): Promise<TrialFault>;
  /** Its IP address. Absent without Kubernetes, as are the next two. */
  address?(signal: AbortSignal): Promise<string>;
  /** Resolves once the kubelet has reported it Running. */
  reported?(signal: AbortSignal): Promise<unknown>;
  /** Resolves once the kubelet calls it Ready. */
  ready?(signal: AbortSignal): Promise<unknown>;
  /** The pod's own cgroup, above its containers', where the node shows it. */
  readPodCpu?: (() => Promise<PodCpu>) | undefined;
}

/** What collectors read. The optional parts need a node that we made. */
export interface ClusterAccess {
  client: KubeClient;
  /** The namespace of trial pods. */
  namespace: string;
  nodeName: string;
  /** Opens the cluster to kubectl. */
  kubeconfig?: string;
  /** Resolves once the kubelet has no work left from removed pods, where that can be told. */
  settle(signal: AbortSignal): Promise<void>;
  readUsage?: () => Promise<NodeUsage>;
  /** Runs a command as root. */
  runOnNode?: (command: readonly string[]) => Promise<CommandResult>;
  connectToSocket?: (path: string, signal: AbortSignal) => Promise<Duplex>;
  connectToDebugServer?: (program: ProfiledProgram, signal: AbortSignal) => Promise<Relayed>;
  /** Throws a TrialFault unless the add-ons still run as they did when ready. Resolves once they are off these CPUs. */
  proveAddons?: ((exclusiveCpus: CpuSet, signal: AbortSignal) => Promise<void>) | undefined;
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

/** A wait that costs the trial, and not the run, if it takes too long. */
export async function unlessStalled<T>(
  deadline: Deadline,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    return await withDeadline(deadline, wait);
  } catch (error) {
    throw error instanceof DeadlineError ? new NodeStall(error.message) : error;
  }
}

/** The probe of the container that holds the pod's program. */
export function programProbe({ plan, probes }: HeldPod): ProbeSession {
  return probes[plan.program!.container]!;
}
