const EPOCH_MS = 1_800_000_000_000;

/** Time passes only when something sleeps. */
export const clock = {
  nowMs: 0,
  /** How far the node's clock has been set. */
  stepMs: 0,
  onNode: (atMs = clock.nowMs) => EPOCH_MS + clock.stepMs + atMs,
};

/** Takes the place of the one in node:timers/promises. */
export async function setTimeout(ms) {
  clock.nowMs += ms;
}
