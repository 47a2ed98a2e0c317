import { expect } from 'vitest';
import { hostState } from '../node.js';
import { processOf } from '../processes.js';

// After SIGKILL, what a run started ends by itself, a moment later.
const PATIENCE = { timeout: 60_000, interval: 100 };

export async function expectEnded(processes) {
  await expect.poll(() => processes.flatMap(({ pid }) => processOf(pid) ?? []), PATIENCE).toEqual([]);
}

/** Returns a check that the host is, or soon will be, as it is now. */
export function watchHost() {
  const before = hostState();
  return async () => await expect.poll(hostState, PATIENCE).toBe(before);
}
