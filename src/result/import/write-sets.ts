import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { partialPath } from '../../base/write-whole.js';
import { TRIALS_FILE, type ResultSet, type Trial } from '../format.js';
import { claimResultFolder, unusableFolder, writeRun } from '../writer.js';

const WRITES_AT_ONCE = 32;
const TRIALS_A_WRITE = 500;

export async function writeSets(out: string, sets: readonly ResultSet[]): Promise<void> {
  const folders = [...new Set([out, ...sets.map(({ directory }) => directory)])];
  await inBatches(folders, (directory) => claimResultFolder(directory, 'Give --out a new folder.'));
  await inBatches(sets, async ({ directory, run, trials }) => {
    // run.json marks a result set, so it comes last.
    await streamTrials(directory, trials);
    await writeRun(directory, run);
  });
}

/** Whole or not at all. The text of all trials at once would take more memory than the rest of an import. */
async function streamTrials(directory: string, trials: readonly Trial[]): Promise<void> {
  const path = join(directory, TRIALS_FILE);
  try {
    await writeFile(partialPath(path), linesOf(trials), { flush: true });
    await rename(partialPath(path), path);
  } catch (cause) {
    await rm(partialPath(path), { force: true });
    throw unusableFolder(directory, cause);
  }
}

function* linesOf(trials: readonly Trial[]): Generator<string> {
  for (let start = 0; start < trials.length; start += TRIALS_A_WRITE) {
    const batch = trials.slice(start, start + TRIALS_A_WRITE);
    yield batch.map((trial) => `${JSON.stringify(trial)}\n`).join('');
  }
}

/** Each file is synced to disk, and waiting for a thousand of them one by one takes most of an import. */
async function inBatches<Item>(items: readonly Item[], action: (item: Item) => Promise<void>): Promise<void> {
  for (let start = 0; start < items.length; start += WRITES_AT_ONCE) {
    await Promise.all(items.slice(start, start + WRITES_AT_ONCE).map(action));
  }
}
