import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { isDiskFull } from '../base/disk-full.js';
import { messageOf, NodebenchError } from '../base/errors.js';
import { requireOwnReport } from '../report/own-report.js';

/** Writes a file that the user asked for with `flag`, making its folder if need be. */
export async function writeOutput(path: string, text: string, flag: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (cause) {
    if (isDiskFull(cause))
      throw new NodebenchError('run', `Cannot write ${path}: the disk is full.`, {
        hint: 'Free some space on it.',
        cause,
      });
    throw new NodebenchError('input', `Cannot write ${path}: ${messageOf(cause)}`, {
      hint: `Give ${flag} a place that you can write to.`,
      cause,
    });
  }
}

/** Replaces a report.html only if nodebench wrote it. Any other name was the user's own choice. */
export async function writeReport(path: string, page: string): Promise<void> {
  if (basename(path) === 'report.html')
    await requireOwnReport(path, 'Move it away, or give --out another file.');
  await writeOutput(path, page, '--out');
}
