import { chmodSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { printed, readRun } from '../cli.js';
import { folderWith } from '../folder.js';
import {
  commandLineOf,
  descendantsOf,
  named,
  processIn,
  processOf,
  send,
  whileRunning,
} from '../processes.js';
import { expectEnded } from './leftovers.js';

/** The environment for a run that stops just before it puts this file in place. */
export function pausingBefore(file) {
  return { NODE_OPTIONS: `--import=${new URL('pause.mjs', import.meta.url)}`, PAUSE_BEFORE: file };
}

/** The environment in which a program stops before it does its work, the first time that it gets such arguments. */
function pausingIn(program, argumentPattern) {
  const script = `#!/bin/sh
case "$*" in ${argumentPattern}) if [ ! -e "$0.paused" ]; then : >"$0.paused"; kill -STOP $$; fi ;; esac
PATH=\${PATH#*:} exec ${program} "$@"`;
  const folder = folderWith({ [program]: script });
  chmodSync(join(folder, program), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

export function pauseOf(run) {
  return processIn(run, ({ isStopped }) => isStopped);
}

async function paused(run) {
  return { run, frozen: [await pauseOf(run)] };
}

async function freezing(run, matches) {
  const found = await processIn(run, matches);
  await send('SIGSTOP', found);
  // A failed test would leave it stopped, and its node would keep every later one from starting.
  onTestFinished(() => send('SIGCONT', found));
  return { run, frozen: [found] };
}

/**
 * Each starts or resumes a job of two variants and two rounds, and brings it to a stage. It stays there, since
 * something that it waits for is frozen. In this order they follow one another in one folder.
 */
export const STAGES = {
  planning: (job) => paused(job.resume(pausingIn('uname', '*'))),
  // It needs an empty cache.
  building: (job) => paused(job.resume(pausingIn('cc', '*-static*'))),
  async measuring(job) {
    const run = job.resume();
    await job.finishTrials(run, 3);
    await job.measuring(run);
    return { run, frozen: [] };
  },
  'node start': (job) => freezing(job.resume(), named('kube-apiserver')),
  "resume's rewriting": (job) => paused(job.resume(pausingBefore('trials.jsonl'))),
  async 'variant switch'(job) {
    const run = job.resume();
    const first = await processIn(run, named('kubelet'));
    await job.finishTrials(run, 1);
    return freezing(run, (each) => named('kubelet')(each) && each.pid !== first.pid);
  },
  // It needs a neighbour, for which the workload's pod is held.
  'pod held': (job) =>
    freezing(job.resume(), (each) => each.name === 'probe' && commandLineOf(each).includes('/gate')),
  async teardown(job) {
    const run = job.resume();
    const apiServer = await processIn(run, named('kube-apiserver'));
    // The script that removes the node's cgroups and folder once the node has ended.
    const { frozen } = await freezing(
      run,
      (each) => each.name === 'sh' && commandLineOf(each).includes('outside.sh'),
    );
    await job.finishTrials(run, 2);
    await expectEnded([apiServer]);
    return { run, frozen };
  },
  async report(job) {
    const run = job.resume(pausingBefore('report.html'));
    const isDue = (each) => each.isStopped || named('at-the-gate')(each);
    while (!(await processIn(run, isDue)).isStopped) await job.finishTrials(run, 1);
    return paused(run);
  },
};

/** Signals a run at a stage. Expects it to end as that signal asks, with no process left and no trial lost. */
export async function interruptAt(job, stage, { signal, to }) {
  const { run, frozen } = await STAGES[stage](job);
  const processes = descendantsOf(run.pid);
  const isFrozenItself = frozen.some(({ pid }) => pid === run.pid);
  const noticed = printed(run.stderr, /Stopping/).catch(() => undefined);
  process.kill(to === 'the harness' ? run.pid : -run.pid, signal);
  if (!isFrozenItself) await (signal === 'SIGKILL' ? whileRunning(run, () => !processOf(run.pid)) : noticed);
  await send('SIGCONT', ...frozen);
  const result = await run;
  const context = `${signal} to ${to} at ${stage}:\n${result.stderr}`;

  await expectEnded(processes);
  await job.expectNothingLost();
  const isMeasured = ['teardown', 'report'].includes(stage);
  if (isMeasured) expect(readRun(job.out).status, context).toBe('complete');
  if (signal === 'SIGKILL') return expect(result.signal, context).toBe(signal);
  expect(result.exitCode, context).toBe(128 + constants.signals[signal]);
  if (isMeasured) return job.expectComplete();
  expect(result.stderr.match(/^error: .*/gm), context).toEqual([`error: Interrupted by ${signal}.`]);
  if (['planning', 'building', 'node start'].includes(stage)) return undefined;
  expect(result.stderr, context).toContain('--resume finishes it');
  return expect(readRun(job.out), context).toMatchObject({
    status: 'incomplete',
    reason: `Interrupted by ${signal}.`,
  });
}

/** At a stage that the run cannot leave, expects a second Ctrl-C to end it and an echo of the first not to. */
export async function interruptTwiceAt(job, stage) {
  const { run, frozen } = await STAGES[stage](job);
  const processes = descendantsOf(run.pid);
  const noticed = printed(run.stderr, /Interrupt again/);
  run.kill('SIGINT');
  await noticed;
  run.kill('SIGINT');
  await sleep(1500);
  expect(processOf(run.pid)).toBeDefined();
  run.kill('SIGINT');
  await whileRunning(run, () => !processOf(run.pid));
  await send('SIGCONT', ...frozen);
  expect(await run).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('nodebench cleanup') });
  await expectEnded(processes);
  await job.expectNothingLost();
}
