import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { requireOwnReport } from '../report/own-report.js';
import type { ResultSet } from '../result/format.js';
import { replaceFile } from '../result/writer.js';

export const REPORT_FILE = 'report.html';
export const JUNIT_FILE = 'junit.xml';

// The renderers load only when needed, to keep the harness small while it measures.
const ARTEFACTS: Record<string, (set: ResultSet) => Promise<string>> = {
  'trials.csv': async (set) => (await import('../report/export/csv.js')).renderTrialsCsv(set),
  'summary.csv': async (set) => (await import('../report/export/csv.js')).renderSummaryCsv(set),
  [JUNIT_FILE]: async (set) => (await import('../report/junit.js')).renderJunit(set),
  [REPORT_FILE]: async (set) => (await import('../report/html/report-page.js')).renderReport(set),
};

/** Call it before anything is measured, since the run ends by writing the report. */
export function refuseForeignReport(directory: string): Promise<void> {
  return requireOwnReport(join(directory, REPORT_FILE), 'Move it away, or choose another --out.');
}

/** The files derived from a result set. */
export async function writeArtefacts(set: ResultSet): Promise<void> {
  for (const [name, render] of Object.entries(ARTEFACTS))
    await replaceFile(join(set.directory, name), await render(set));
}

/** Call it before the trials change, so that no kill can leave a report of an earlier attempt beside them. */
export async function removeArtefacts(directory: string): Promise<void> {
  for (const name of Object.keys(ARTEFACTS)) await rm(join(directory, name), { force: true });
}
