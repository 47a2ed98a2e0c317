import type { ProfileContrast } from './contrasts.js';
import type { FunctionTime } from './growth.js';

export interface StackTime extends Omit<FunctionTime, 'name'> {
  frames: readonly string[];
}

export interface CallNode extends FunctionTime {
  callees: Map<string, CallNode>;
}

/** Kubernetes runs all its periodic work through these, so they say nothing of which work it was. */
export function isLoopHelper(name: string): boolean {
  return name.includes('k8s.io/apimachinery/pkg/util/wait.');
}

/** Every sampled stack of both sides, weighted so that sums are CPU seconds in a mean trial. */
export function stackTimes({ rounds }: ProfileContrast): StackTime[] {
  return rounds.flatMap((ofSide, side) =>
    ofSide.flat().flatMap(({ stacks }, _index, trials) =>
      stacks.map(({ frames, seconds }) => ({
        frames: frames.filter((name) => !isLoopHelper(name)),
        baseline_s: side === 0 ? seconds / trials.length : 0,
        candidate_s: side === 1 ? seconds / trials.length : 0,
      })),
    ),
  );
}

export function callTree(contrast: ProfileContrast): CallNode {
  const nodeFor = (name: string): CallNode => ({ name, baseline_s: 0, candidate_s: 0, callees: new Map() });
  const root = nodeFor(contrast.program);
  for (const { frames, baseline_s, candidate_s } of stackTimes(contrast)) {
    const path = [root];
    for (const name of frames) {
      const { callees } = path.at(-1)!;
      if (!callees.has(name)) callees.set(name, nodeFor(name));
      path.push(callees.get(name)!);
    }
    for (const node of path) {
      node.baseline_s += baseline_s;
      node.candidate_s += candidate_s;
    }
  }
  return root;
}
