import { open, realpath } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { trialsInContext, type TrialInContext } from '../../analysis/odd-trials.js';
import type { ResultSet } from '../../result/format.js';

// These keep the trials' share of a page to about a megabyte.
const MOST_TRIALS = 200;
const LOG_END_BYTES = 3000;

export interface ToldTrial extends TrialInContext {
  /** Undefined when the trial has no log, or it is gone. */
  log: { end: string; isWhole: boolean; href: string } | undefined;
}

/** Every trial of a small run. Of a large one, the furthest outliers and the first left out, which share the room. */
export async function trialsToTell(set: ResultSet, pageFolder: string): Promise<ToldTrial[]> {
  const all = trialsInContext(set);
  const outliers = all.filter(({ oddness }) => oddness > 0).sort((a, b) => b.oddness - a.oddness);
  const leftOut = all
    .filter(({ trial }) => trial.status !== 'ok')
    .slice(0, Math.max(MOST_TRIALS / 2, MOST_TRIALS - outliers.length));
  const chosen = all.length <= MOST_TRIALS ? all : [...leftOut, ...outliers].slice(0, MOST_TRIALS);
  const told: ToldTrial[] = [];
  for (const each of chosen.sort((a, b) => a.position - b.position)) {
    const { log } = each.trial;
    told.push({
      ...each,
      log: log ? await readLog(set.directory, log, pageFolder).catch(() => undefined) : undefined,
    });
  }
  return told;
}

async function readLog(directory: string, log: string, pageFolder: string): Promise<ToldTrial['log']> {
  const path = join(directory, log);
  // A result set may come from anyone, and its page may be published: it must not pull in other files.
  if (!(await realpath(path)).startsWith((await realpath(directory)) + sep)) return undefined;
  const file = await open(path);
  try {
    const start = Math.max(0, (await file.stat()).size - LOG_END_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(LOG_END_BYTES), 0, LOG_END_BYTES, start);
    const href = ['.', ...relative(pageFolder, path).split(sep).map(encodeURIComponent)].join('/');
    return { end: buffer.toString('utf8', 0, bytesRead), isWhole: start === 0, href };
  } finally {
    await file.close();
  }
}
