import { TrialFault, type ClusterAccess } from '../../pods/bench-node.js';

const READINGS = 5;
// Beyond what the readings leave open: NTP may slew a clock by 0.05%.
const SLACK = { ms: 1, drift: 0.001 };

/** The node's time of day against `performance.now()`. */
export interface NodeClock {
  /** Subtract it from the node's milliseconds since 1970. */
  offsetMs: number;
  /** The most that a time so converted can be off. */
  errorMs: number;
}

type RunOnNode = NonNullable<ClusterAccess['runOnNode']>;

/** Call it before the work, and its result after. A clock that was set in between spoils the trial. */
export async function watchNodeClock(runOnNode: RunOnNode): Promise<() => Promise<NodeClock>> {
  const before = await readClock(runOnNode);
  const startedAtMs = performance.now();
  return async () => {
    const after = await readClock(runOnNode);
    const stepMs = Math.abs(after.offsetMs - before.offsetMs);
    const errorMs = before.errorMs + after.errorMs + SLACK.ms;
    if (stepMs > errorMs + SLACK.drift * (performance.now() - startedAtMs))
      throw new TrialFault(
        'invalid',
        'node',
        `the node's clock was set by ${Math.round(stepMs)} ms meanwhile`,
      );
    return {
      offsetMs: (before.errorMs < after.errorMs ? before : after).offsetMs,
      errorMs: errorMs + stepMs,
    };
  };
}

/** The node read its clock between question and answer, so each reading narrows the offset from both sides. */
async function readClock(runOnNode: RunOnNode): Promise<NodeClock> {
  let [least, most] = [-Infinity, Infinity];
  for (let reading = 0; reading < READINGS; reading++) {
    const askedAtMs = performance.now();
    const { stdout } = await runOnNode(['date', '+%s%N']);
    const answeredAtMs = performance.now();
    if (!/^\d{19}$/.test(stdout.trim()))
      throw new TrialFault('failed', 'node', `\`date +%s%N\` on the node gave no nanoseconds: ${stdout}`);
    least = Math.max(least, Number(stdout) / 1e6 - answeredAtMs);
    most = Math.min(most, Number(stdout) / 1e6 - askedAtMs);
  }
  return { offsetMs: (least + most) / 2, errorMs: Math.abs(most - least) / 2 };
}
