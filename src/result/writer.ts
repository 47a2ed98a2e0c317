import { appendFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, NodebenchError } from '../base/errors.js';
import { RUN_FILE, TRIALS_FILE, type Run, type Trial } from './format.js';

const SUPERSEDED_FILE = 'superseded.jsonl';

/** Makes the folder for a new result set, and refuses one that holds another. */
export async function claimResultFolder(directory: string, hint: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true });
    if (!(await readdir(directory)).includes(RUN_FILE) || (await isFalseStart(directory))) return;
  } catch (cause) {
    throw new NodebenchError('input', `Cannot use ${directory} for results: ${messageOf(cause)}`, {
      hint: 'Give --out a folder that you can write to.',
      cause,
    });
  }
  throw new NodebenchError('input', `${directory} already holds a result set.`, { hint });
}

export async function writeRun(directory: string, run: Run): Promise<void> {
  await writeFileAtomic(join(directory, RUN_FILE), `${JSON.stringify(run, null, 2)}\n`);
}

export async function writeTrials(directory: string, trials: readonly Trial[]): Promise<void> {
  await writeFileAtomic(join(directory, TRIALS_FILE), asLines(trials));
}

export async function appendTrial(directory: string, trial: Trial): Promise<void> {
  await appendFile(join(directory, TRIALS_FILE), asLines([trial]), { flush: true });
}

/** Keeps the trials of a round that is about to be redone, where no analysis counts them. */
export async function keepSuperseded(directory: string, trials: readonly Trial[]): Promise<void> {
  if (trials.length > 0) await appendFile(join(directory, SUPERSEDED_FILE), asLines(trials), { flush: true });
}

/** Returns the log's path within the result set. */
export async function writeLog(directory: string, name: string, text: string): Promise<string> {
  const path = `logs/${name}.log`;
  await mkdir(dirname(join(directory, path)), { recursive: true });
  await writeFile(join(directory, path), text);
  return path;
}

/** A run that failed before its first trial holds nothing to lose. */
async function isFalseStart(directory: string): Promise<boolean> {
  const [run, trials] = await Promise.all(
    [RUN_FILE, TRIALS_FILE].map((name) => readFile(join(directory, name), 'utf8').catch(() => undefined)),
  );
  return trials === '' && /^ {2}"status": "incomplete"/m.test(run ?? '');
}

function asLines(trials: readonly Trial[]): string {
  return trials.map((trial) => `${JSON.stringify(trial)}\n`).join('');
}
