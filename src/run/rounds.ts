import { setMaxListeners } from 'node:events';
import { secretHider } from '../base/secret-hider.js';
import { createCollector } from '../collect/collectors.js';
import type { Observer } from './events.js';
import { Pace } from './pace.js';
import type { Bench } from './planning.js';
import type { Recording } from './recording.js';
import { Turn } from './turn.js';

/** Runs the plan's remaining rounds, storing each trial as it ends. */
export async function runRounds(
  { plan, testbed, signal, podTimeoutMs }: Bench,
  recording: Recording,
  { onEvent }: Observer,
): Promise<void> {
  const { experiment, schedule, provider } = plan;
  // Each pod of a batch waits on it.
  setMaxListeners(0, signal);
  const collectors = await Promise.all(experiment.collectors.map(createCollector));
  const hide = secretHider([plan.job.spec, experiment]);
  const canReset = provider.capabilities.kubernetes && provider.capabilities.configuresKubelet;
  const pace = new Pace(plan, recording);
  // A node that the next variant shares must not pass a broken add-on on to it.
  let isSuspect = false;

  for (const planned of schedule) {
    const { number: round, variants } = planned;
    if (recording.finishedRounds.has(round)) continue;
    const cases = await pace.begin(planned);
    if (cases.length === 0) return;
    for (const variant of variants) {
      const { name } = variant;
      onEvent?.({ type: 'variant', round, rounds: pace.outlook.rounds, variant: name });
      const turn = new Turn({
        testbed,
        round,
        variant,
        signal,
        collectors,
        hide,
        podTimeoutMs,
        canReset,
        warmUp: experiment.warmUp,
        saveLog: (daemon, text) =>
          recording.addDaemonLog(`round-${round}/${name}/node/${daemon}`, hide(text)),
        onKubeletConfig: (config) => recording.addKubeletConfig(name, config),
        onReset: (cause) =>
          recording.warn({
            code: 'node-reset',
            message: `The kubelet of ${name} was reset in round ${round}: ${cause}.`,
          }),
      });
      try {
        await turn.start(isSuspect);
        isSuspect = false;
        for (const each of cases) {
          const { trial, files, proofs } = await turn.runTrial(each);
          await recording.addTrial(trial, files);
          await recording.addProofs(name, proofs);
          isSuspect ||= trial.cause === 'addon';
          pace.countTrial();
          const { done, total, remainingMs } = pace.outlook;
          onEvent?.({ type: 'trial', trial, primary: each.primary, done, total, remainingMs });
          await turn.clear();
        }
      } catch (error) {
        // The cause is worth more than the first call that it broke.
        throw signal.aborted ? signal.reason : error;
      }
    }
  }
}
