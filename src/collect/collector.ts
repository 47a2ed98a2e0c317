import type { Timeline } from '../cluster/timeline.js';
import type { Variant } from '../experiment/experiment.js';
import type { BenchNode, HeldPod } from '../pods/bench-node.js';
import type { Evidence } from './evidence.js';

/** A trial as it stands. */
export interface Scene {
  node: BenchNode;
  variant: Variant;
  /** Those launched so far, the measured one first. */
  pods: HeldPod[];
  evidence: Evidence;
  /** Present when the measured work runs in slices: those that were this node's. */
  slices?: Timeline | undefined;
  signal: AbortSignal;
}

/** Reads something around a part of each trial. It may throw a TrialFault. */
export interface Collector {
  /**
   * `trial` opens before its pods are made, `placed` once they are all held in their places, and `work` just
   * before the measured work. All close while the containers still exist.
   */
  window: 'trial' | 'placed' | 'work';
  /**
   * Resolves with the step that closes the window and adds to the evidence. That step is skipped after a fault, but
   * `closed` aborts in any case.
   */
  start(scene: Scene, closed: AbortSignal): Promise<() => Promise<void>>;
}

/** Runs `work` inside this window of each collector. The first listed is the outermost. */
export async function collecting<T>(
  window: Collector['window'],
  scene: Scene & { collectors: readonly Collector[] },
  work: () => Promise<T>,
): Promise<T> {
  const finishes: (() => Promise<void>)[] = [];
  const closing = new AbortController();
  try {
    for (const collector of scene.collectors)
      if (collector.window === window) finishes.unshift(await collector.start(scene, closing.signal));
    const result = await work();
    for (const finish of finishes) await finish();
    return result;
  } finally {
    closing.abort();
  }
}
