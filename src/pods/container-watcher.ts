import type { PodCpu } from '../cluster/cgroup-figures.js';

export interface PodIdentity {
  name: string;
  uid: string;
}

/** A view into the node. It sees containers come and go up to a second before the kubelet reports them. */
export interface ContainerWatcher {
  probeStarted(pod: PodIdentity, signal: AbortSignal): Promise<void>;
  /** Ends those of the pods whose probe has started, without waiting for the kubelet. */
  stopProbes(pods: readonly PodIdentity[], signal: AbortSignal): Promise<void>;
  /** For pods that are deleted. */
  containersGone(pods: readonly PodIdentity[], signal: AbortSignal): Promise<void>;
  /** Resolves once the kubelet has also closed its books on every pod that is gone. */
  kubeletDone(signal: AbortSignal): Promise<void>;
  readPodCpu(pod: PodIdentity): Promise<PodCpu>;
}
