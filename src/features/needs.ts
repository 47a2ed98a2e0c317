import semver from 'semver';
import { countDistinct, threadsPerCore } from '../base/machine.js';
import type { PodPlan } from '../experiment/experiment.js';
import { minorOf } from '../experiment/versions.js';
import { isGateOn } from './gates.js';
import type { NodeSketch } from './objection.js';

/** A variant's node with the pods that it will run. */
export interface Setup extends NodeSketch {
  pods: readonly PodPlan[];
  /** By program, as far as they are known yet. */
  runtimeVersions: Record<string, string | undefined>;
  /** The release of the API server, where that is ours and so has only its default gates. */
  apiServer?: string | undefined;
}

export interface Lack {
  /** Such as `the node has cgroup v1`. */
  reason: string;
  /** What to do. A lack without one is of hardware or pods, and only draws a warning. */
  remedy?: string;
}

export type Need = (setup: Setup) => Lack | undefined;

const several =
  (level: 'numaNode' | 'socket' | 'l3', name: string): Need =>
  ({ machine }) =>
    countDistinct(machine.cpus, level) === 1 ? { reason: `the node has one ${name}` } : undefined;

export const numaNodes = several('numaNode', 'NUMA node');
export const sockets = several('socket', 'socket');
export const l3Caches = several('l3', 'L3 cache');

export const smt: Need = ({ machine }) =>
  threadsPerCore(machine) === 1 ? { reason: 'the node has one thread per core' } : undefined;

export const cgroupV2: Need = ({ machine }) =>
  machine.cgroupVersion === 1
    ? {
        reason: 'the node has cgroup v1, where the kubelet does nothing with it',
        remedy: 'Use a cgroup v2 machine.',
      }
    : undefined;

export const swap: Need = ({ machine }) =>
  machine.swapBytes === 0 ? { reason: 'the node has no swap', remedy: 'Turn swap on there.' } : undefined;

export function runtime(program: 'containerd' | 'runc', oldest: string, lacking: string): Need {
  const example = program === 'runc' ? 'oci: crun' : `containerd: '${oldest}'`;
  return ({ runtimeVersions: { [program]: found } }) => {
    const version = semver.coerce(found);
    if (!version || !semver.lt(version, semver.coerce(oldest)!)) return undefined;
    return {
      reason: `${program} ${found} has no ${lacking}`,
      remedy: `It came in ${program} ${oldest}. Use another, as with \`runtime: { ${example} }\`.`,
    };
  };
}

/** For a gate that guards a field of pods. An API server without it drops or refuses the field. */
export function gateOnBothSides(gate: string): Need {
  return (setup) => {
    if (isGateOn(setup, gate) === false)
      return {
        reason: `the feature gate ${gate} is off`,
        remedy: `Add \`featureGates: { ${gate}: true }\`.`,
      };
    if (isGateOn({ release: setup.apiServer, config: {} }, gate) !== false) return undefined;
    const reason = `the API server, ${setup.apiServer}, has ${gate} off`;
    return {
      reason,
      remedy: `Use a release after 1.${minorOf(setup.apiServer!)} that has it on by default.`,
    };
  };
}

export function somePod(lacking: string, qualifies: (pod: PodPlan) => boolean): Need {
  return ({ pods }) => (pods.some(qualifies) ? undefined : { reason: lacking });
}
