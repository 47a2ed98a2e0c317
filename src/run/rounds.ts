import { setMaxListeners } from 'node:events';
import type { Warning } from '../base/warning.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { Plan } from '../plan/plan.js';
import type { Testbed } from '../testbed/testbed.js';
import type { Run, Trial } from '../result/format.js';
import { appendTrial, writeLog, writeRun } from '../result/writer.js';
import type { Observer } from './events.js';
import type { TrialOutcome } from './trial.js';
import { Turn } from './turn.js';

export interface Recording {
  directory: string;
  run: Run;
  /** Rounds that an earlier attempt finished. */
  finishedRounds: ReadonlySet<number>;
}

/** Runs the plan's remaining rounds, storing each trial as it ends. */
export async function runRounds(
  plan: Plan,
  testbed: Testbed,
  { directory, run, finishedRounds }: Recording,
  observer: Observer,
): Promise<void> {
  const signal = AbortSignal.any([testbed.lost, ...(observer.signal ? [observer.signal] : [])]);
  // Each pod of a batch waits on it.
  setMaxListeners(0, signal);
  const doneBefore = finishedRounds.size * plan.variants.length * plan.cells.length;
  const startedAtMs = performance.now();
  let done = doneBefore;

  async function recordKubeletConfig(variant: string, kubeletConfig: KubeletSettings): Promise<void> {
    const recorded = (run.fingerprint.variants ??= {});
    if (recorded[variant]?.kubeletConfig) return;
    recorded[variant] = { kubelet: testbed.kubelets[variant], kubeletConfig };
    await writeRun(directory, run);
  }

  async function recordTrial({ trial, log, seriesLog }: TrialOutcome, primary: string): Promise<void> {
    const logName = `round-${trial.round}/${trial.variant}/${trial.workload}.${trial.scenario}`;
    if (log) trial.log = await writeLog(directory, logName, log);
    if (seriesLog) trial.seriesLog = await writeLog(directory, `${logName}.series`, seriesLog);
    await appendTrial(directory, trial);
    await warnOfFailedSources(trial);
    const remainingMs =
      ((performance.now() - startedAtMs) / (++done - doneBefore)) * (plan.trialCount - done);
    observer.onEvent?.({ type: 'trial', trial, primary, done, total: plan.trialCount, remainingMs });
  }

  /** Once for each source; the trials say when else it failed. */
  async function warnOfFailedSources({ sources = {} }: Trial): Promise<void> {
    for (const [name, { status, reason }] of Object.entries(sources)) {
      const opening = `Metric source ${name} failed`;
      if (status === 'ok' || run.warnings.some(({ message }) => message.startsWith(opening))) continue;
      await warn({ code: 'metric-source-failed', message: `${opening}: ${reason}` });
    }
  }

  async function warn(warning: Warning): Promise<void> {
    run.warnings.push(warning);
    observer.onEvent?.({ type: 'warning', warning });
    await writeRun(directory, run);
  }

  async function keepDaemonLogs(folder: string): Promise<void> {
    for (const [name, log] of Object.entries((await testbed.takeLogs?.()) ?? {}))
      await writeLog(directory, `${folder}/node/${name}`, log);
  }

  for (const { number: round, variants, cells } of plan.schedule) {
    if (finishedRounds.has(round)) continue;
    for (const variant of variants) {
      const { name } = variant;
      observer.onEvent?.({ type: 'variant', round, rounds: plan.schedule.length, variant: name });
      const turn = new Turn({
        plan,
        testbed,
        round,
        variant,
        signal,
        onKubeletConfig: (config) => recordKubeletConfig(name, config),
        onReset: (cause) =>
          warn({
            code: 'node-reset',
            message: `The kubelet of ${name} was reset in round ${round}: ${cause}.`,
          }),
      });
      try {
        await turn.start();
        for (const cell of cells) {
          await recordTrial(await turn.runTrial(cell), cell.pod.workload.primary);
          await turn.clear();
        }
      } catch (error) {
        // The cause is worth more than the first call that it broke.
        throw signal.aborted ? signal.reason : error;
      } finally {
        await keepDaemonLogs(`round-${round}/${name}`);
      }
    }
  }
}
