import { setMaxListeners } from 'node:events';
import { parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { warmUpRequest, type Cell } from '../plan/cells.js';
import type { Plan } from '../plan/plan.js';
import type { PlannedVariant } from '../plan/variants.js';
import { TrialFault, type Testbed } from '../provider/testbed.js';
import type { Run, Trial } from '../result/format.js';
import { appendTrial, writeLog, writeRun } from '../result/writer.js';
import { proveConfig } from './config-proof.js';
import type { Observer } from './events.js';
import { awaitProbe } from './probe-answers.js';
import { runTrial } from './trial.js';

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
  const podTimeoutMs = parseDurationMs(plan.job.spec.timeouts.pod)!;
  const doneBefore = finishedRounds.size * plan.variants.length * plan.cells.length;
  const startedAtMs = performance.now();
  let done = doneBefore;

  async function startVariant(variant: PlannedVariant): Promise<void> {
    const kubeletConfig = await testbed.switchTo(variant, signal);
    if (!kubeletConfig) return;
    const recorded = (run.fingerprint.variants ??= {});
    if (!recorded[variant.name]?.kubeletConfig) {
      recorded[variant.name] = { kubelet: testbed.kubelets[variant.name], kubeletConfig };
      await writeRun(directory, run);
    }
    proveConfig(variant.name, variant.kubelet, kubeletConfig);
    await warmUp(plan, testbed, podTimeoutMs, signal);
  }

  async function runCell(round: number, variant: PlannedVariant, cell: Cell): Promise<void> {
    const { trial, log, seriesLog } = await runTrial(
      { job: plan.job, testbed, variant, cell, podTimeoutMs, signal },
      round,
    );
    const logName = `round-${round}/${variant.name}/${trial.workload}.${trial.scenario}`;
    if (log) trial.log = await writeLog(directory, logName, log);
    if (seriesLog) trial.seriesLog = await writeLog(directory, `${logName}.series`, seriesLog);
    await appendTrial(directory, trial);
    await warnOfFailedSources(trial);
    const remainingMs =
      ((performance.now() - startedAtMs) / (++done - doneBefore)) * (plan.trialCount - done);
    observer.onEvent?.({
      type: 'trial',
      trial,
      primary: cell.pod.workload.primary,
      done,
      total: plan.trialCount,
      remainingMs,
    });
    await testbed.removePods(signal);
  }

  /** Once for each source; the trials say when else it failed. */
  async function warnOfFailedSources({ sources = {} }: Trial): Promise<void> {
    for (const [name, { status, reason }] of Object.entries(sources)) {
      const opening = `Metric source ${name} failed`;
      if (status === 'ok' || run.warnings.some(({ message }) => message.startsWith(opening))) continue;
      const warning = { code: 'metric-source-failed', message: `${opening}: ${reason}` };
      run.warnings.push(warning);
      observer.onEvent?.({ type: 'warning', warning });
      await writeRun(directory, run);
    }
  }

  async function keepDaemonLogs(folder: string): Promise<void> {
    for (const [name, log] of Object.entries((await testbed.takeLogs?.()) ?? {}))
      await writeLog(directory, `${folder}/node/${name}`, log);
  }

  for (const { number: round, variants, cells } of plan.schedule) {
    if (finishedRounds.has(round)) continue;
    for (const variant of variants) {
      observer.onEvent?.({ type: 'variant', round, rounds: plan.schedule.length, variant: variant.name });
      try {
        await startVariant(variant);
        for (const cell of cells) await runCell(round, variant, cell);
      } catch (error) {
        // The cause is worth more than the first call that it broke.
        throw signal.aborted ? signal.reason : error;
      } finally {
        await keepDaemonLogs(`round-${round}/${variant.name}`);
      }
    }
  }
}

/** The first pod after a kubelet start is slower than the rest, so one is started and discarded. */
async function warmUp(
  plan: Plan,
  testbed: Testbed,
  podTimeoutMs: number,
  signal: AbortSignal,
): Promise<void> {
  try {
    const pod = await testbed.launch(warmUpRequest(plan.warmUp), signal);
    await awaitProbe(pod, pod.probe.askPlacement(), podTimeoutMs, signal);
  } catch (cause) {
    if (!(cause instanceof TrialFault)) throw cause;
    throw new NodebenchError('run', `The node cannot start a pod: ${cause.message}`, {
      hint: "The daemons' logs are under logs/ in the result set.",
      cause,
    });
  }
  await testbed.removePods(signal);
}
