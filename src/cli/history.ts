import { Command, Option } from 'commander';
import { thresholdOption } from './compare.js';
import { exitWith, printData, printNote, printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

interface HistoryFlags {
  format: 'table' | 'json';
  threshold?: number;
  check?: boolean;
  baseline?: string;
  html?: string;
}

const EXAMPLES = `
Examples:
  nodebench history results
  nodebench history results --html site/index.html
  nodebench history results --threshold 5% --format json
  nodebench history results --check --baseline night-42

With --check, exit codes are: 0 passed, 1 regression, 2 bad input, 3 the data cannot answer.
Without it, history exits 0 whatever it finds.`;

export function historyCommand(): Command {
  return new Command('history')
    .description('Show trends and change points over many runs.')
    .argument('<dir>', 'a folder with result sets below it')
    .addOption(new Option('--format <format>', 'how to print it').choices(['table', 'json']).default('table'))
    .addOption(thresholdOption())
    .option('--check', 'fail when the newest run is worse than the rolling or the pinned baseline')
    .addOption(
      new Option(
        '--baseline <run>',
        'check against this run and those after it (default: the first)',
      ).implies({ check: true }),
    )
    .option('--html <file>', 'also write a self-contained page with a chart of each series')
    .addHelpText('after', EXAMPLES)
    .action(showHistory);
}

async function showHistory(directory: string, flags: HistoryFlags): Promise<void> {
  const { readHistory } = await import('../analysis/history/read-history.js');
  const { checkHistory } = await import('../analysis/history/check-history.js');
  const history = await readHistory(directory, flags);
  printWarnings(history.warnings);
  const check = flags.check ? checkHistory(history, flags) : undefined;
  if (check) exitWith(check.outcome);
  // Not indented: there is a point for every run of every series.
  if (flags.format === 'json') printData(JSON.stringify({ ...history, check }));
  else {
    const { historyBlocks } = await import('../report/history-blocks.js');
    const { printBlocks } = await import('./print-blocks.js');
    printBlocks(historyBlocks(history, check));
  }
  if (flags.html !== undefined) {
    const { renderHistoryPage } = await import('../report/html/history-page.js');
    await writeOutput(flags.html, renderHistoryPage(history, check), '--html');
    printNote(`Wrote ${flags.html}`);
  }
}
