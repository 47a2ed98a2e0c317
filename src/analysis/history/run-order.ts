import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Warning } from '../../base/warning.js';
import { RUN_FILE, TRIALS_FILE, type Run } from '../../result/format.js';
import { numberingOf } from '../../result/import/run-order.js';

interface Dated {
  directory: string;
  run: Pick<Run, 'startedAt' | 'sequence'>;
}

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** Runs without a time, as imports are, come first, in the order of their import or of their folders' names. */
export function oldestFirst(a: Dated, b: Dated): number {
  const time = ({ run }: Dated): number => Date.parse(run.startedAt ?? '') || 0;
  return (
    time(a) - time(b) ||
    naturally(dirname(a.directory), dirname(b.directory)) ||
    (a.run.sequence ?? 0) - (b.run.sequence ?? 0) ||
    naturally(basename(a.directory), basename(b.directory))
  );
}

/** Says when only the alphabet made the last of `runs`, given oldest first, the newest: commit hashes have no order. */
export function orderWarnings(runs: readonly Dated[]): Warning[] {
  const { directory, run } = runs.at(-1)!;
  if (run.startedAt !== undefined || run.sequence !== undefined) return [];
  if (numberingOf(runs.map((each) => each.directory))) return [];
  const message = `The runs have no start times, and their folders are not numbered alike, so "${directory}" counts as the newest by its name alone. Name the folders by date or by number.`;
  return [{ code: 'run-order', message }];
}

/**
 * Whether a result set that cannot be read may have come after all of `runs`, given oldest first. What is left of
 * its files decides, or else its folder's name. File times do not: a checkout or a copy resets them.
 */
export async function mayBeNewest(root: string, directory: string, runs: readonly Dated[]): Promise<boolean> {
  const texts = [RUN_FILE, TRIALS_FILE].map((file) =>
    readFile(join(root, directory, file), 'utf8').catch(() => ''),
  );
  const remains = (await Promise.all(texts)).join('\n');
  const startedAt = /"startedAt":\s*"([^"]+)"/.exec(remains)?.[1];
  const sequence = /"sequence":\s*(\d+)\s*[,}]/.exec(remains)?.[1];
  const newest = runs.at(-1)!;
  if (Date.parse(startedAt ?? '') || (sequence !== undefined && newest.run.startedAt === undefined))
    return oldestFirst({ directory, run: { startedAt, sequence: Number(sequence ?? 0) } }, newest) > 0;

  const stem = (name: string): string => name.replace(/\d.*/s, '');
  const namesakes = runs.map((run) => run.directory).filter((name) => stem(name) === stem(directory));
  const namesTellOrder = namesakes.slice(1).every((name, before) => naturally(namesakes[before]!, name) < 0);
  return !(namesakes.length > 1 && namesTellOrder && naturally(directory, namesakes.at(-1)!) < 0);
}
