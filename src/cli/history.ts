import { Command, InvalidArgumentError, Option } from 'commander';
import type { HistoryCheck } from '../analysis/history/check-history.js';
import type { History } from '../analysis/history/history.js';
import { parseDurationMs } from '../base/duration.js';
import { metricOption, thresholdOption } from './compare.js';
import { exitWith, printData, printNote, printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

interface HistoryFlags {
  format: 'table' | 'markdown' | 'json';
  threshold?: number;
  metric?: string[];
  check?: boolean;
  baseline?: string;
  allowNew?: boolean;
  /** In milliseconds. */
  maxAge?: number;
  junit?: string;
  html?: string;
}

const EXAMPLES = `
Examples:
  nodebench history results
  nodebench history results --html site/index.html
  nodebench history results --threshold 5% --format json
  nodebench history results --check --baseline night-42
  nodebench history results --check --allow-new --junit junit_history.xml --format markdown

Exit codes: 0 passed, 1 regression, 2 bad input, 3 the data cannot answer or runs have stopped coming.
--baseline, --allow-new and --junit imply --check. Without --check or --max-age, history exits 0 whatever it finds.`;

export function historyCommand(): Command {
  const checkOption = (flags: string, description: string): Option =>
    new Option(flags, description).implies({ check: true });
  return new Command('history')
    .description('Show trends, change points and drifts over many runs.')
    .argument('<dir>', 'a folder with result sets below it')
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['table', 'markdown', 'json'])
        .default('table'),
    )
    .addOption(thresholdOption())
    .addOption(metricOption())
    .option('--check', 'fail when the newest run is worse than the rolling or the pinned baseline')
    .addOption(
      checkOption(
        '--baseline <run>',
        'accept this run, even the newest, and check against it and those after it',
      ),
    )
    .addOption(checkOption('--allow-new', 'pass while every series is still building its baseline'))
    .option(
      '--max-age <duration>',
      'fail when the newest run started longer ago, such as 2d or 36h',
      parseAge,
    )
    .addOption(checkOption('--junit <file>', 'also write the check as JUnit XML'))
    .option('--html <file>', "also write a page with a chart of each series and a link to each run's report")
    .addHelpText('after', EXAMPLES)
    .action(showHistory);
}

/** A Go duration, which may also count days. */
function parseAge(text: string): number {
  const ms = parseDurationMs(text.replace(/^(\d+(?:\.\d+)?)d/, (_, days: string) => `${24 * Number(days)}h`));
  if (!ms) throw new InvalidArgumentError('Give a time with its unit, such as 2d, 36h or 1d12h.');
  return ms;
}

async function showHistory(directory: string, flags: HistoryFlags): Promise<void> {
  const { readHistory } = await import('../analysis/history/read-history.js');
  const history = await readHistory(directory, { threshold: flags.threshold, metrics: flags.metric });
  printWarnings(history.warnings);
  const check = await judge(history, flags);
  if (check) exitWith(check.outcome);
  await print(history, check, flags);
  if (check && flags.junit !== undefined) {
    const { renderHistoryJunit } = await import('../report/history-ci.js');
    await writeOutput(flags.junit, renderHistoryJunit(history, check), '--junit');
  }
  if (flags.html !== undefined) {
    const { writeHistorySite } = await import('./history-site.js');
    await writeHistorySite(flags.html, directory, history, check);
    printNote(`Wrote ${flags.html}`);
  }
}

async function judge(history: History, flags: HistoryFlags): Promise<HistoryCheck | undefined> {
  const { checkAge, checkHistory } = await import('../analysis/history/check-history.js');
  if (flags.check) return checkHistory(history, { ...flags, maxAgeMs: flags.maxAge });
  return flags.maxAge === undefined ? undefined : checkAge(history, flags.maxAge);
}

async function print(
  history: History,
  check: HistoryCheck | undefined,
  { format }: HistoryFlags,
): Promise<void> {
  // Not indented: there is a point for every run of every series.
  if (format === 'json') return printData(JSON.stringify({ ...history, check }));
  if (format === 'markdown')
    return printData((await import('../report/history-ci.js')).renderHistoryMarkdown(history, check));
  const { historyBlocks } = await import('../report/history-blocks.js');
  (await import('./print-blocks.js')).printBlocks(historyBlocks(history, check));
}
