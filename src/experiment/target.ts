import type { CpuSet } from '../base/cpuset.js';
import { parseDurationMs } from '../base/duration.js';
import type { Machine } from '../base/machine.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import { pathFrom, type Job } from '../job/load.js';
import type { RuntimeSpec } from '../job/runtime-keys.js';
import type { Target } from '../job/target.js';
import type { Kubelet } from './experiment.js';
import { apiServerVersion } from './versions.js';

// What planning and providers know of each other.

/** What a provider can do. Planning reads this, and never a provider's name. */
export interface Capabilities {
  /** False when workloads run as plain processes, with no kubelet to configure or ask. */
  kubernetes: boolean;
  /** False when variants choose among nodes that are configured already. */
  configuresKubelet: boolean;
  /** False when the node must pull its own images, so that only single programs can be brought to it. */
  loadsImages?: boolean;
  /** Its node is nodebench's own, so that add-ons and the runtime are ours to choose. */
  ownsNode?: boolean;
  /** CPU that the cluster's own pods request on a node that we create. */
  systemPodMillicores?: number;
  /** Of trial pods, where it is known before the run. */
  namespace?: string;
}

/** A node that someone else configured, as it really is. */
export interface ExistingNode {
  name: string;
  kubeletVersion: string;
  /** From the kubelet's /configz. */
  kubeletConfig: KubeletSettings;
  machine: Machine;
  /** Allocatable CPU, less what other pods request. */
  freeMillicores: number;
  /** Known once a pod has looked from inside. Until then `machine` has the right counts and a guessed layout. */
  sharedPool?: CpuSet;
}

type Refuse = (message: string, hint?: string) => Error;

export interface ProviderOptions<Kind extends Target = Target> {
  target: Kind;
  /** Makes a path of `target` absolute. */
  resolvePath: (path: string) => string;
  /** Points at a key of `target`. */
  refuse: (key: string, ...problem: Parameters<Refuse>) => Error;
  /** What each variant asks of the machine. `refuse` points at its nodeSelector. */
  nodes: {
    variant: string;
    kubelet: Pick<Kubelet, 'version' | 'binary'>;
    /** As the job has it. */
    runtime: RuntimeSpec;
    selector: Record<string, string>;
    refuse: Refuse;
  }[];
  apiServer: string;
  compiler: string | undefined;
  binaries: { folder: string | undefined; mirror: string | undefined };
  timeouts: { nodeMs: number; podMs: number };
}

export function providerOptionsOf({ spec, file }: Job): ProviderOptions {
  const resolvePath = (path: string): string => pathFrom(file, path);
  const nodes = spec.variants.map(
    ({ name, kubernetes, kubeletBinary, runtime, nodeSelector = {} }, index) => ({
      variant: name,
      kubelet: {
        version: kubernetes ?? spec.kubernetes,
        binary: kubeletBinary && resolvePath(kubeletBinary),
      },
      runtime: { ...spec.runtime, ...runtime },
      selector: nodeSelector,
      refuse: (message: string, hint?: string) =>
        file.errorAt(['variants', index, 'nodeSelector'], message, hint),
    }),
  );
  const { folder, mirror } = spec.binaries;
  return {
    target: spec.target,
    resolvePath,
    refuse: (key, message, hint) => file.errorAt(['target', key], message, hint),
    nodes,
    apiServer: apiServerVersion(
      nodes.map(({ kubelet }) => kubelet),
      spec.kubernetes,
    ),
    compiler: spec.compiler,
    binaries: { folder: folder && resolvePath(folder), mirror },
    timeouts: { nodeMs: parseDurationMs(spec.timeouts.node)!, podMs: parseDurationMs(spec.timeouts.pod)! },
  };
}
