import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ResultSet } from '../result/format.js';

export const REPORT_FILE = 'report.html';

/** The files derived from a result set. Their renderers load only now, to keep the harness small while it measures. */
export async function writeArtefacts(set: ResultSet): Promise<void> {
  const { renderSummaryCsv, renderTrialsCsv } = await import('../report/export/csv.js');
  const { renderJunit } = await import('../report/junit.js');
  const { renderReport } = await import('../report/html/report-page.js');
  await writeFile(join(set.directory, 'trials.csv'), renderTrialsCsv(set));
  await writeFile(join(set.directory, 'summary.csv'), renderSummaryCsv(set));
  await writeFile(join(set.directory, 'junit.xml'), renderJunit(set));
  await writeFile(join(set.directory, REPORT_FILE), await renderReport(set));
}
