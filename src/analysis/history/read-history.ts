import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import type { Warning } from '../../base/warning.js';
import { RUN_FILE } from '../../result/format.js';
import { readResultSet } from '../../result/reader.js';
import { buildHistory, type HistoryOptions } from './build-history.js';
import type { History } from './history.js';
import { levelsOf, type RunLevels } from './run-levels.js';

export const UNREADABLE_RUN = 'unreadable-run';

/** Enough to overlap waiting for the disk with parsing, while few runs' trials are in memory. */
const READS_AT_ONCE = 4;
const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** The history of every result set below a folder. One that cannot be read is left out, with a warning. */
export async function readHistory(root: string, options: HistoryOptions = {}): Promise<History> {
  const runs: RunLevels[] = [];
  const warnings: Warning[] = [];
  let firstError: NodebenchError | undefined;
  const directories = await findResultSets(root, warnings);
  for (let start = 0; start < directories.length; start += READS_AT_ONCE) {
    const batch = directories.slice(start, start + READS_AT_ONCE);
    for (const [position, read] of (await Promise.allSettled(batch.map(readResultSet))).entries()) {
      const directory = batch[position]!;
      if (read.status === 'fulfilled') {
        warnings.push(...read.value.warnings);
        runs.push(levelsOf({ ...read.value, directory: relative(root, directory) || '.' }));
      } else if (read.reason instanceof NodebenchError) {
        firstError ??= read.reason;
        warnings.push({ code: UNREADABLE_RUN, message: `Left out ${directory}: ${read.reason.message}` });
      } else throw read.reason;
    }
  }
  if (runs.length > 0) return { ...buildHistory(runs.sort(oldestFirst), options), warnings };
  const hint = 'Name the folder that holds the folders which `nodebench run` or `nodebench import` wrote.';
  throw firstError ?? new NodebenchError('input', `There is no result set below ${root}.`, { hint });
}

/** Runs without a time, as imports are, come first, in the order of their import or of their folders' names. */
function oldestFirst(a: RunLevels, b: RunLevels): number {
  const time = ({ run }: RunLevels): number => Date.parse(run.startedAt ?? '') || 0;
  return (
    time(a) - time(b) ||
    naturally(dirname(a.directory), dirname(b.directory)) ||
    (a.run.sequence ?? 0) - (b.run.sequence ?? 0) ||
    naturally(basename(a.directory), basename(b.directory))
  );
}

/** Follows links, and counts a folder once however many lead to it, as `latest` often does. */
async function findResultSets(root: string, warnings: Warning[]): Promise<string[]> {
  const found: string[] = [];
  const seen = new Set<string>();
  const folders = [root];
  const links: string[] = [];
  for (let folder; (folder = folders.pop() ?? links.pop()) !== undefined;) {
    try {
      const real = await realpath(folder);
      if (seen.has(real)) continue;
      seen.add(real);
      const entries = await readdir(folder, { withFileTypes: true });
      if (entries.some(({ name }) => name === RUN_FILE)) {
        found.push(folder);
        continue;
      }
      for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
        if (entry.isDirectory()) folders.push(join(folder, entry.name));
        else if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      }
    } catch (cause) {
      const message = `Cannot search ${folder}: ${messageOf(cause)}`;
      const hint = 'Name a folder of result sets. For a CSV or another file, use `nodebench import` first.';
      if (folder === root) throw new NodebenchError('input', message, { hint, cause });
      if (!hasErrno(cause, 'ENOTDIR') && !hasErrno(cause, 'ENOENT'))
        warnings.push({ code: UNREADABLE_RUN, message });
    }
  }
  return found;
}
