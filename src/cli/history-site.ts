import { existsSync } from 'node:fs';
import { cp, readFile } from 'node:fs/promises';
import { basename, dirname, extname, join, normalize, relative, resolve, sep } from 'node:path';
import type { HistoryCheck } from '../analysis/history/check-history.js';
import type { History } from '../analysis/history/history.js';
import { messageOf } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import { historyNews } from '../report/history-news.js';
import { renderHistoryPage } from '../report/html/history-page.js';
import { runsToLink, type Report } from '../report/html/history-links.js';
import { renderReport } from '../report/html/report-page.js';
import { TITLE_SUFFIX } from '../report/own-report.js';
import { readResultSet } from '../result/reader.js';
import { printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

const REPORT_FILE = 'report.html';
const LOGS_FOLDER = 'logs';

/** The page, and the runs' reports that it links to. All lie below the page's folder, which can be published alone. */
export async function writeHistorySite(
  page: string,
  root: string,
  history: History,
  check?: HistoryCheck,
): Promise<void> {
  const site = dirname(page);
  const copies = join(site, `${basename(page, extname(page))}-runs`);
  const reports = new Map<number, Report>();
  const newsByRun = groupBy(historyNews(history), ({ index, lastIndex }) => lastIndex ?? index);
  const missing: string[] = [];
  for (const index of runsToLink(history)) {
    const { directory } = history.runs[index]!;
    const usable = await hasUsableReport(join(root, directory), site);
    if (!usable) missing.push(directory);
    const report = join(usable ? root : copies, directory, REPORT_FILE);
    const logs = (newsByRun.get(index) ?? [])
      .flatMap(({ log }) => log ?? [])
      .filter(
        (log) => normalize(log).startsWith(LOGS_FOLDER + sep) && existsSync(join(root, directory, log)),
      );
    reports.set(index, { path: relative(site, report).replaceAll(sep, '/'), logs });
  }
  await writeOutput(page, renderHistoryPage(history, check, reports), '--html');
  for (const directory of missing) {
    await writeReport(join(root, directory), join(copies, directory)).catch((error: unknown) =>
      printWarnings([
        { code: 'no-report', message: `The report of ${directory} is not whole: ${messageOf(error)}` },
      ]),
    );
  }
}

/** A run's own report serves when it lies below the site and, as older ones do not, leads to its logs. */
async function hasUsableReport(directory: string, site: string): Promise<boolean> {
  if (!join(resolve(directory), sep).startsWith(join(resolve(site), sep))) return false;
  const report = await readFile(join(directory, REPORT_FILE), 'utf8').catch(() => '');
  const leadsToLogs = report.includes(`href="./${LOGS_FOLDER}/`) || !existsSync(join(directory, LOGS_FOLDER));
  return report.includes(`${TITLE_SUFFIX}</title>`) && leadsToLogs;
}

async function writeReport(directory: string, copy: string): Promise<void> {
  await writeOutput(join(copy, REPORT_FILE), await renderReport(await readResultSet(directory)), '--html');
  const logs = join(directory, LOGS_FOLDER);
  if (existsSync(logs)) await cp(logs, join(copy, LOGS_FOLDER), { recursive: true });
}
