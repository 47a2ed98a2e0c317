import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDiskFull } from '../base/disk-full.js';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { hideSecrets } from '../base/secrets.js';
import { partialPath, writeWhole } from '../base/write-whole.js';
import { RUN_FILE, TRIALS_FILE, type Run, type Trial } from './format.js';

const SUPERSEDED_FILE = 'superseded.jsonl';

export async function makeResultFolder(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true }).catch((cause: unknown) => {
    throw unusableFolder(directory, cause);
  });
}

/** Makes the folder for a new result set, and refuses one that holds another. */
export async function claimResultFolder(directory: string, hint: string): Promise<void> {
  await makeResultFolder(directory);
  const isTaken = await holdsResults(directory).catch((cause: unknown) => {
    throw unusableFolder(directory, cause);
  });
  if (isTaken) throw new NodebenchError('input', `${directory} already holds a result set.`, { hint });
}

/** Finds a full or read-only disk before a node is started or a VM rented. */
export async function requireWritable(directory: string): Promise<void> {
  const path = partialPath(join(directory, RUN_FILE));
  try {
    await writeFile(path, '\n', { flush: true }).finally(() => rm(path, { force: true }));
  } catch (cause) {
    throw unusableFolder(directory, cause);
  }
}

export function unusableFolder(directory: string, cause: unknown): NodebenchError {
  if (isDiskFull(cause)) return cannotWrite(directory, cause);
  return new NodebenchError('input', `Cannot use ${directory} for results: ${messageOf(cause)}`, {
    hint: 'Give --out a folder that you can write to.',
    cause,
  });
}

export async function writeRun(directory: string, run: Run): Promise<void> {
  await replaceFile(join(directory, RUN_FILE), `${JSON.stringify(hideSecrets(run), null, 2)}\n`);
}

export async function writeTrials(directory: string, trials: readonly Trial[]): Promise<void> {
  await replaceFile(join(directory, TRIALS_FILE), trials.map(asLine).join(''));
}

export async function appendTrial(directory: string, trial: Trial): Promise<void> {
  await writing(join(directory, TRIALS_FILE), (path) => appendFile(path, asLine(trial), { flush: true }));
}

/** Keeps the trials of a round that is about to be redone, where no analysis counts them. Repeating it is harmless. */
export async function keepSuperseded(directory: string, trials: readonly Trial[]): Promise<void> {
  if (trials.length === 0) return;
  const path = join(directory, SUPERSEDED_FILE);
  const kept = await textOf(path);
  const added = trials.map(asLine).filter((line) => !kept.includes(line));
  await replaceFile(path, kept + added.join(''));
}

/** Returns the log's path within the result set. */
export async function writeLog(
  directory: string,
  name: string,
  text: string | Uint8Array,
  flag: 'w' | 'a' = 'w',
): Promise<string> {
  const log = `logs/${name}`;
  await writing(join(directory, log), async (path) => {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag });
  });
  return log;
}

/** Whole or not at all. Calls for one path must not overlap. */
export function replaceFile(path: string, text: string): Promise<void> {
  return writing(path, () => writeWhole(path, text));
}

async function writing(path: string, write: (path: string) => Promise<void>): Promise<void> {
  await write(path).catch((cause: unknown) => {
    throw cannotWrite(path, cause);
  });
}

function cannotWrite(path: string, cause: unknown): NodebenchError {
  if (!isDiskFull(cause))
    return new NodebenchError('run', `Cannot write to ${path}: ${messageOf(cause)}`, { cause });
  return new NodebenchError('run', `Cannot write to ${path}: the disk is full.`, {
    hint: 'Free some space on it.',
    cause,
  });
}

/** A run that failed before its first trial holds nothing to lose. */
async function holdsResults(directory: string): Promise<boolean> {
  if (existsSync(join(directory, SUPERSEDED_FILE)) || (await textOf(join(directory, TRIALS_FILE))))
    return true;
  const run = join(directory, RUN_FILE);
  return existsSync(run) && !/^ {2}"status": "incomplete"/m.test(await textOf(run));
}

/** Empty for a file that does not exist. */
function textOf(path: string): Promise<string> {
  return readFile(path, 'utf8').catch((error: unknown) => {
    if (hasErrno(error, 'ENOENT')) return '';
    throw error;
  });
}

function asLine(trial: Trial): string {
  return `${JSON.stringify(trial)}\n`;
}
