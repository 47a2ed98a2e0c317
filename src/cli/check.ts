import { appendFile } from 'node:fs/promises';
import { Command } from 'commander';
import type { CheckOptions, GateResult, Outcome } from '../analysis/gate.js';
import { messageOf } from '../base/errors.js';
import { baselineOption, thresholdOption } from './compare.js';
import { EXIT, printData, printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

interface CheckFlags extends CheckOptions {
  junit?: string;
}

const EXIT_CODES: Record<Outcome, number> = {
  pass: EXIT.ok,
  regression: EXIT.regression,
  incomplete: EXIT.run,
  inconclusive: EXIT.inconclusive,
};

const EXAMPLES = `
Examples:
  nodebench check results/example
  nodebench check results/example --threshold 5% --strict --junit artifacts/junit_nodebench.xml
  nodebench check results/imported --allow-unpaired

Exit codes: 0 passed, 1 regression, 2 bad input, 3 the data cannot answer, 4 inconclusive (--strict).
When GITHUB_STEP_SUMMARY is set, a summary is added to that file.`;

export function checkCommand(): Command {
  return new Command('check')
    .description('Fail when a run shows a regression, or could not have shown one.')
    .argument('<dir>', 'a result set')
    .addOption(baselineOption())
    .addOption(thresholdOption())
    .option('--strict', 'also fail when a comparison is inconclusive')
    .option('--allow-unpaired', 'gate on trials without rounds, where drift can pass for a change')
    .option('--junit <file>', 'also write the checks as JUnit XML')
    .addHelpText('after', EXAMPLES)
    .action(check);
}

async function check(directory: string, flags: CheckFlags): Promise<void> {
  const [{ readResultSet }, { checkResultSet }, { renderGate, wantsColour }] = await Promise.all([
    import('../result/reader.js'),
    import('../analysis/gate.js'),
    import('../report/terminal.js'),
  ]);
  const result = checkResultSet(await readResultSet(directory), flags);
  printWarnings(result.analysis.warnings);
  printData(renderGate(result, { colour: wantsColour(process.stdout) }));
  // Set first, so that trouble with an output file does not hide a regression.
  if (result.outcome !== 'pass') process.exitCode = EXIT_CODES[result.outcome];
  if (process.env.GITHUB_STEP_SUMMARY) await addStepSummary(process.env.GITHUB_STEP_SUMMARY, result);
  if (flags.junit !== undefined) await writeJunit(flags.junit, result, flags);
}

async function addStepSummary(path: string, result: GateResult): Promise<void> {
  const { renderStepSummary } = await import('../report/markdown.js');
  try {
    await appendFile(path, `\n${renderStepSummary(result)}`);
  } catch (error) {
    printWarnings([
      { code: 'step-summary', message: `Cannot add to GITHUB_STEP_SUMMARY: ${messageOf(error)}` },
    ]);
  }
}

async function writeJunit(path: string, result: GateResult, options: CheckOptions): Promise<void> {
  const { renderGateJunit } = await import('../report/junit.js');
  await writeOutput(path, renderGateJunit(result, options), '--junit');
}
