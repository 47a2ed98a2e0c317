import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ResultSet, Trial } from '../../src/result/format.js';
import { STANDARD_METRICS } from '../../src/result/standard-metrics.js';
import { probed } from '../../test/support/result-sets.js';
import { measureCommand } from './measure-command.js';

const GOALS = { seconds: 10, megabytes: 500, growth: 12 };

/** Writes an input at a scale of 1 or 10 into an empty folder, and returns the command's arguments. */
export type Prepare = (folder: string, scale: number) => string[];

export function reportGoal(line: string, met: boolean): void {
  console.log(`${met ? 'ok  ' : 'MISS'} ${line}`);
  if (!met) process.exitCode = 1;
}

/** Measures a command at both scales. `remark` may add to the line from what the command left in the folder. */
export function reportScaling(name: string, prepare: Prepare, remark = (_folder: string) => ''): void {
  const [small, large] = [1, 10].map((scale) => {
    const folder = mkdtempSync(join(tmpdir(), 'nodebench-bench-'));
    try {
      return { ...measureCommand(...prepare(folder, scale)), remark: remark(folder) };
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
  const { seconds, megabytes } = large;
  const growth = seconds / small.seconds;
  reportGoal(
    `${name}: ${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB, ${growth.toFixed(1)}x a tenth of it ` +
      `(goals: ${GOALS.seconds} s, ${GOALS.megabytes} MB, ${GOALS.growth}x)${large.remark}`,
    seconds < GOALS.seconds && megabytes < GOALS.megabytes && growth <= GOALS.growth,
  );
}

export function saveSet(directory: string, { run, trials }: ResultSet): string {
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'run.json'), JSON.stringify(run));
  writeFileSync(join(directory, 'trials.jsonl'), trials.map((trial) => JSON.stringify(trial)).join('\n'));
  return directory;
}

export function workloadNames(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `workload-${index}`);
}

/** A `trial` option of `syntheticSet` that gives every standard metric, as a real trial has. */
export function withEveryMetric(trial: Trial, normal: () => number): Partial<Trial> {
  const seen = probed(trial, normal);
  const filler = Object.keys(STANDARD_METRICS).map((name) => [name, Math.exp(0.1 * normal())]);
  return { ...seen, metrics: { ...Object.fromEntries(filler), ...seen.metrics } };
}
