import { setMaxListeners } from 'node:events';
import { plural } from '../analysis/wording.js';
import { secretHider } from '../base/secret-hider.js';
import { createCollector } from '../collect/collectors.js';
import type { Observer } from './events.js';
import { Pace } from './pace.js';
import type { Bench } from './planning.js';
import type { Recording } from './recording.js';
import { runRound } from './round.js';
import type { RunContext } from './run-context.js';
import { SliceTally } from './slice-tally.js';

/** Runs the plan's remaining rounds, storing each trial as it ends. */
export async function runRounds(bench: Bench, recording: Recording, { onEvent }: Observer): Promise<void> {
  const { plan, signal } = bench;
  const { experiment, schedule } = plan;
  // Each pod of a batch waits on it.
  setMaxListeners(0, signal);
  const run: RunContext = {
    bench,
    recording,
    onEvent,
    collectors: await Promise.all(experiment.collectors.map(createCollector)),
    hide: secretHider([plan.job.spec, experiment]),
    pace: new Pace(plan, recording),
    tally: new SliceTally(),
    isSuspect: false,
  };
  for (const planned of schedule) {
    if (recording.finishedRounds.has(planned.number)) continue;
    const cases = await run.pace.begin(planned);
    if (cases.length === 0) {
      // A case is also closed for having no valid trial, so this does not speak of verdicts.
      const areAllClosed = recording.run.budget?.settled.length === experiment.cases.length;
      const reason = areAllClosed ? 'Nothing is left to measure' : 'The budget is spent';
      return onEvent?.({
        type: 'status',
        message: `${reason} after ${plural(planned.number - 1, 'round')}.`,
      });
    }
    try {
      await runRound(run, { ...planned, cases });
    } catch (error) {
      // The cause is worth more than the first call that it broke.
      throw signal.aborted ? signal.reason : error;
    }
  }
}
