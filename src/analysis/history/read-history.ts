import { readdir, realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import { suggest } from '../../base/suggestion.js';
import type { Warning } from '../../base/warning.js';
import { RUN_FILE, TRIALS_FILE, type Run } from '../../result/format.js';
import { readResultSet } from '../../result/reader.js';
import { distinct } from '../grouping.js';
import { buildHistory, type HistoryOptions } from './build-history.js';
import type { History } from './history.js';
import { levelsOf, type RunLevels } from './run-levels.js';
import { mayBeNewest, oldestFirst, orderWarnings } from './run-order.js';

export interface ReadHistoryOptions extends HistoryOptions {
  /** Metrics that gate beside those of each run's job. */
  metrics?: readonly string[];
}

interface Damaged {
  directory: string;
  message: string;
}

/** Enough to overlap waiting for the disk with parsing, while few runs' trials are in memory. */
const READS_AT_ONCE = 4;

/** The history of every result set below a folder. One that cannot be read is left out, with a warning. */
export async function readHistory(root: string, options: ReadHistoryOptions = {}): Promise<History> {
  const { metrics = [] } = options;
  const runs: RunLevels[] = [];
  const warnings: Warning[] = [];
  const damaged: Damaged[] = [];
  const importWarnings = new Map<RunLevels, Warning[]>();
  let firstError: NodebenchError | undefined;
  const directories = await findResultSets(root, damaged);
  for (let start = 0; start < directories.length; start += READS_AT_ONCE) {
    const batch = directories.slice(start, start + READS_AT_ONCE);
    for (const [position, read] of (await Promise.allSettled(batch.map(readResultSet))).entries()) {
      const directory = batch[position]!;
      if (read.status === 'fulfilled') {
        warnings.push(...read.value.warnings);
        const run = withGatingMetrics(read.value.run, metrics);
        runs.push(levelsOf({ ...read.value, run, directory: relative(root, directory) || '.' }));
        if (run.provider === 'import') importWarnings.set(runs.at(-1)!, run.warnings);
      } else if (read.reason instanceof NodebenchError) {
        firstError ??= read.reason;
        damaged.push({ directory, message: `Left out ${directory}: ${read.reason.message}` });
      } else throw read.reason;
    }
  }
  const hint = 'Name the folder that holds the folders which `nodebench run` or `nodebench import` wrote.';
  if (runs.length === 0)
    throw firstError ?? new NodebenchError('input', `There is no result set below ${root}.`, { hint });
  const history = buildHistory(runs.sort(oldestFirst), options);
  refuseUnknownMetrics(history, metrics);
  // An assumed direction or order decides the gate, and the import that said so may be long past.
  warnings.push(...(importWarnings.get(runs.at(-1)!) ?? []), ...orderWarnings(runs));
  for (const { directory: path, message } of damaged) {
    const directory = relative(root, path) || '.';
    history.skipped.push({ directory, mayBeNewest: await mayBeNewest(root, directory, runs) });
    warnings.push({ code: 'unreadable-run', message });
  }
  return { ...history, warnings };
}

/** The job's own rules come later, so a threshold that it gives one of these metrics still holds. */
function withGatingMetrics(run: Run, metrics: readonly string[]): Run {
  const rules = [...metrics.map((metric) => ({ metric })), ...(run.gate?.metrics ?? [])];
  return { ...run, gate: { ...run.gate, metrics: rules } };
}

function refuseUnknownMetrics({ series }: History, metrics: readonly string[]): void {
  const measured = distinct(series.map(({ metric }) => metric));
  const unknown = metrics.find((metric) => !measured.includes(metric));
  if (unknown === undefined) return;
  throw new NodebenchError('input', `No run measured a metric named "${unknown}".`, {
    hint: suggest(unknown, measured),
  });
}

/** Follows links, and counts a folder once however many lead to it, as `latest` often does. */
async function findResultSets(root: string, damaged: Damaged[]): Promise<string[]> {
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
      if (folder !== root && entries.some(({ name }) => name === TRIALS_FILE))
        damaged.push({ directory: folder, message: `Left out ${folder}: its ${RUN_FILE} is gone.` });
      for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
        if (entry.isDirectory()) folders.push(join(folder, entry.name));
        else if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      }
    } catch (cause) {
      const message = `Cannot search ${folder}: ${messageOf(cause)}`;
      const hint = 'Name a folder of result sets. For a CSV or another file, use `nodebench import` first.';
      if (folder === root) throw new NodebenchError('input', message, { hint, cause });
      if (!hasErrno(cause, 'ENOTDIR') && !hasErrno(cause, 'ENOENT'))
        damaged.push({ directory: folder, message });
    }
  }
  return found;
}
