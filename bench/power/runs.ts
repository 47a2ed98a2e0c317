import { execa } from 'execa';
import { sum } from 'simple-statistics';
import { compareVariants, type Comparison } from '../../src/analysis/compare.js';
import { packagePath } from '../../src/base/package.js';
import type { ResultSet } from '../../src/result/format.js';
import { readResultSet } from '../../src/result/reader.js';
import { writeJob } from '../harness/job.js';
import { PRINT_PEAK } from '../support/measure-command.js';
import { watchNodeMemory } from './node-memory.js';

export interface Measured {
  set: ResultSet;
  comparisons: Comparison[];
  /** The primary ones. */
  verdicts: Comparison[];
  /** Of the whole command. */
  seconds: number;
  /** Of the time from the first trial's start until the last round's end. */
  workShare: number;
  harnessMegabytes: number;
  nodeMegabytes: number;
}

/** Runs the built CLI on a ready job, or on one with these fields. */
export async function measure(job: string | object): Promise<Measured> {
  const { path, out } = writeJob(typeof job === 'string' ? {} : { rounds: undefined, ...job });
  const main = packagePath('dist/cli/main.js');
  const args = ['--import', PRINT_PEAK, main, 'run', typeof job === 'string' ? job : path, '--out', out];
  const run = execa(process.execPath, args);
  const nodeMegabytes = watchNodeMemory(run.stderr);
  const { durationMs, stderr } = await run;
  const set = await readResultSet(out);
  const { comparisons } = compareVariants(set);
  const startMs = Math.min(...set.trials.map(({ startedAt }) => Date.parse(startedAt!)));
  const measuringSeconds = (Date.parse(set.run.finishedAt!) - startMs) / 1000;
  return {
    set,
    comparisons,
    verdicts: comparisons.filter(({ primary }) => primary),
    seconds: durationMs / 1000,
    workShare: sum(set.trials.map(({ metrics }) => metrics.wall_s ?? 0)) / measuringSeconds,
    harnessMegabytes: (Number(stderr.split('\n').at(-1)) * 1024) / 1e6,
    nodeMegabytes: nodeMegabytes(),
  };
}

export function percent(change: number | null): string {
  return change === null ? 'none' : `${change < 0 ? '' : '+'}${(100 * change).toFixed(1)}%`;
}

export function describe({ change, interval }: Comparison): string {
  return `${percent(change)} (${interval?.map(percent).join(' to ') ?? 'no interval'})`;
}
