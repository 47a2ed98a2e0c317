import type { PodPlan, Variant } from '../experiment/experiment.js';
import { containersOf } from '../experiment/pod-resources.js';
import { valueAt } from '../job/kubelet-paths.js';
import * as effects from './effects.js';
import * as needs from './needs.js';
import { nameOf } from './objection.js';

export interface NodeFeature {
  /** The path of the setting that asks for it. */
  setting: string;
  isAsked: (value: unknown, setup: needs.Setup) => boolean;
  /** Beside a kubelet that has the setting, which `startup.ts` sees to. */
  needs?: needs.Need[];
  /** Absent where neither a container nor a counter shows it. */
  effect?: effects.Effect;
  /** The kubelet's counters that `effect` reads. */
  counters?: readonly string[];
  /** Settings that only serve it, and are not listed beside it. */
  serving?: string[];
}

const is = (wanted: unknown) => (value: unknown) => value === wanted;
const isGiven = (value: unknown): boolean => value !== undefined;

const pinnedPod = needs.somePod('no container gets exclusive CPUs', ({ probed }) =>
  Object.values(probed).some(({ exclusiveCpus }) => exclusiveCpus > 0),
);

function cpuOption(option: string, effect: effects.Effect, ...required: needs.Need[]): NodeFeature {
  return { setting: `cpuManagerPolicyOptions.${option}`, isAsked: is('true'), needs: required, effect };
}

export const NODE_FEATURES: readonly NodeFeature[] = [
  {
    setting: 'cpuManagerPolicy',
    isAsked: is('static'),
    effect: effects.exclusiveCpus,
    serving: ['featureGates.CPUManagerPolicyAlphaOptions', 'featureGates.CPUManagerPolicyBetaOptions'],
  },
  cpuOption('full-pcpus-only', effects.wholeCores, needs.smt),
  cpuOption('distribute-cpus-across-cores', effects.oneCpuPerCore, needs.smt),
  cpuOption('distribute-cpus-across-numa', effects.evenOverNumaNodes, needs.numaNodes),
  cpuOption('align-by-socket', effects.oneSocket, needs.sockets),
  cpuOption('prefer-align-cpus-by-uncorecache', effects.oneL3Cache, needs.l3Caches),
  cpuOption('strict-cpu-reservation', effects.reservedCpusUnused),
  {
    setting: 'topologyManagerPolicy',
    isAsked: (policy) => isGiven(policy) && policy !== 'none',
    needs: [needs.numaNodes],
    effect: effects.alignedCpus,
  },
  { setting: 'topologyManagerScope', isAsked: is('pod'), needs: [needs.numaNodes] },
  {
    setting: 'topologyManagerPolicyOptions.prefer-closest-numa-nodes',
    isAsked: is('true'),
    needs: [needs.numaNodes],
  },
  { setting: 'topologyManagerPolicyOptions.max-allowable-numa-nodes', isAsked: isGiven },
  {
    setting: 'memoryManagerPolicy',
    isAsked: is('Static'),
    needs: [needs.numaNodes],
    effect: effects.confinedMemory,
    serving: ['reservedMemory'],
  },
  { setting: 'cpuCFSQuota', isAsked: is(false), effect: effects.noQuota },
  {
    setting: 'cpuCFSQuotaPeriod',
    isAsked: isGiven,
    effect: effects.quotaPeriod,
    serving: ['featureGates.CustomCPUCFSQuotaPeriod'],
  },
  {
    setting: 'featureGates.DisableCPUQuotaWithExclusiveCPUs',
    isAsked: isGiven,
    needs: [pinnedPod],
    effect: effects.quotaOfExclusiveCpus,
  },
  {
    setting: 'featureGates.MemoryQoS',
    isAsked: is(true),
    needs: [needs.cgroupV2],
    effect: effects.memoryProtection,
  },
  {
    setting: 'memorySwap.swapBehavior',
    isAsked: is('LimitedSwap'),
    needs: [
      needs.cgroupV2,
      needs.swap,
      needs.somePod('no Burstable container requests less memory than its limit', (pod) =>
        containersOf(pod.spec).some((container) => effects.maySwap(pod, container)),
      ),
    ],
    effect: effects.swapLimit,
    serving: ['featureGates.NodeSwap', 'failSwapOn'],
  },
  {
    setting: 'featureGates.EventedPLEG',
    isAsked: is(true),
    needs: [needs.runtime('containerd', '1.7', 'GetContainerEvents, so the kubelet would keep polling')],
    effect: effects.containerEvents,
    counters: effects.PLEG_COUNTERS,
  },
  // The driver that resizes pods gives the proof.
  { setting: 'featureGates.InPlacePodVerticalScaling', isAsked: is(true) },
  { setting: 'seccompDefault', isAsked: is(true), effect: effects.seccompFilter },
  {
    setting: 'featureGates.UserNamespacesSupport',
    isAsked: (_, { pods }) => pods.some(({ spec }) => spec.hostUsers === false),
    needs: [
      needs.gateOnBothSides('UserNamespacesSupport'),
      needs.runtime('containerd', '2.0', 'user namespaces for pods'),
      needs.runtime('runc', '1.2', 'ID-mapped mounts'),
    ],
    effect: effects.mappedUsers,
  },
];

export function featuresOf(setup: needs.Setup): NodeFeature[] {
  return NODE_FEATURES.filter(({ setting, isAsked }) => isAsked(valueAt(setup.config, setting), setup));
}

export function featureNamed(name: string): NodeFeature | undefined {
  return NODE_FEATURES.find(({ setting }) => nameOf(setting) === name);
}

/** The first need that is not met. */
export function lackOf(feature: NodeFeature, setup: needs.Setup): needs.Lack | undefined {
  return feature.needs?.map((need) => need(setup)).find(Boolean);
}

export function setupOf({ node, machine }: Variant, pods: readonly PodPlan[]): needs.Setup {
  const { version, binary, config } = node.kubelet;
  // A folder of programs tells its version only once it is read.
  const containerd = /^\d+\.\d/.test(node.runtime.containerd ?? '') ? node.runtime.containerd : undefined;
  return { config, release: binary ? undefined : version, runtimeVersions: { containerd }, machine, pods };
}
