import { appendFile } from 'node:fs/promises';
import { Command } from 'commander';
import type { CheckOptions, Outcome } from '../analysis/gate.js';
import { messageOf } from '../base/errors.js';
import { baselineOption, metricOption, thresholdOption } from './compare.js';
import { exitWith, printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

interface CheckFlags extends CheckOptions {
  junit?: string;
  metric?: string[];
}

/** An outcome that has been printed, and its other forms, each made only when asked for. */
interface Judgement {
  outcome: Outcome;
  stepSummary(): Promise<string>;
  junit(): Promise<string>;
}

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
    .argument('<dir>', 'a result set, or the folder of a job with targets')
    .addOption(baselineOption())
    .addOption(thresholdOption())
    .addOption(metricOption())
    .option('--strict', 'also fail when a comparison is inconclusive')
    .option('--allow-unpaired', 'gate on trials without rounds, where drift can pass for a change')
    .option('--junit <file>', 'also write the checks as JUnit XML')
    .addHelpText('after', EXAMPLES)
    .action(check);
}

async function check(directory: string, flags: CheckFlags): Promise<void> {
  const { holdsFleet } = await import('../result/reader.js');
  const judgement = await (holdsFleet(directory) ? judgeFleet : judgeResultSet)(directory, {
    ...flags,
    metrics: flags.metric,
  });
  exitWith(judgement.outcome);
  const { GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_STEP_SUMMARY) await addStepSummary(GITHUB_STEP_SUMMARY, await judgement.stepSummary());
  if (flags.junit !== undefined) await writeOutput(flags.junit, await judgement.junit(), '--junit');
}

async function judgeResultSet(directory: string, options: CheckOptions): Promise<Judgement> {
  const { readResultSet } = await import('../result/reader.js');
  const { checkResultSet } = await import('../analysis/gate.js');
  const { gateBlocks } = await import('../report/gate-blocks.js');
  const { printBlocks } = await import('./print-blocks.js');
  const result = checkResultSet(await readResultSet(directory), options);
  printWarnings(result.analysis.warnings);
  printBlocks(gateBlocks(result));
  return {
    outcome: result.outcome,
    stepSummary: async () => (await import('../report/markdown.js')).renderStepSummary(result),
    junit: async () => (await import('../report/junit.js')).renderGateJunit(result, options),
  };
}

async function judgeFleet(directory: string, options: CheckOptions): Promise<Judgement> {
  const { fleetStepSummary, printFleetGate } = await import('./fleet-results.js');
  const result = await printFleetGate(directory, options);
  return {
    outcome: result.outcome,
    stepSummary: () => Promise.resolve(fleetStepSummary(result)),
    junit: async () => (await import('../report/fleet-junit.js')).renderFleetJunit(result, options),
  };
}

async function addStepSummary(path: string, summary: string): Promise<void> {
  try {
    await appendFile(path, `\n${summary}`);
  } catch (error) {
    printWarnings([
      { code: 'step-summary', message: `Cannot add to GITHUB_STEP_SUMMARY: ${messageOf(error)}` },
    ]);
  }
}
