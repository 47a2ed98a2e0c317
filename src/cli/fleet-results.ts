import { join } from 'node:path';
import type { CompareRunsOptions } from '../analysis/compare.js';
import {
  checkFleet,
  compareFleet,
  compareFleets,
  type FleetAnalysis,
  type FleetGate,
} from '../analysis/fleet.js';
import type { CheckOptions } from '../analysis/gate.js';
import { NodebenchError } from '../base/errors.js';
import {
  briefFleetBlocks,
  comparisonsOf,
  fleetAnswerBlocks,
  fleetConclusion,
  targetAnswers,
  failureBlocks,
  fleetBlocks,
  fleetGateBlocks,
  outcomeBlocks,
  sideBySideBlocks,
} from '../report/fleet-blocks.js';
import { plain, type Block } from '../report/blocks.js';
import { renderFolded } from '../report/markdown.js';
import { BRIEF_WIDTH } from '../report/terminal.js';
import { readFleet } from '../result/fleet.js';
import { holdsFleet } from '../result/reader.js';
import { printData, printNote, printWarnings } from './output.js';
import { printBlocks } from './print-blocks.js';
import { writeReport } from './write-output.js';

// What the offline commands do with the folder of a job with `targets`. It is loaded only for such a folder.

export async function analyseFleet(
  directory: string,
  laterDirectory: string | undefined,
  options: CompareRunsOptions,
): Promise<FleetAnalysis> {
  if (laterDirectory === undefined) return compareFleet(await readFleet(directory), options);
  const single = [directory, laterDirectory].find((each) => !holdsFleet(each));
  if (single === undefined)
    return compareFleets(await readFleet(directory), await readFleet(laterDirectory), options);
  const several = single === directory ? laterDirectory : directory;
  throw new NodebenchError('input', `${several} holds several targets, and ${single} does not.`, {
    hint: `Name one target's folder inside ${several}.`,
  });
}

export function printFleetAnalysis(
  fleet: FleetAnalysis,
  format: 'table' | 'markdown' | 'json',
  { details }: { details?: boolean } = {},
): void {
  printTargetWarnings(fleet);
  if (format === 'markdown') {
    const opening: Block[] = [
      { type: 'title', text: fleet.name },
      { type: 'list', items: targetAnswers(fleet) },
    ];
    printData(renderFolded(opening, [...fleetAnswerBlocks(fleet), ...fleetBlocks(fleet)]));
  } else if (format === 'table') {
    if (details) printBlocks([...fleetBlocks(fleet), ...fleetAnswerBlocks(fleet)]);
    else printBlocks(briefFleetBlocks(fleet), BRIEF_WIDTH);
  } else {
    for (const { name, analysis, failure } of fleet.targets)
      for (const { message } of [...(analysis?.notices ?? []), ...(failure ? [failure] : [])])
        printNote(`warning: ${name}: ${message}`);
    const answer = targetAnswers(fleet).map(plain).join(' ');
    printData(JSON.stringify({ answer, comparisons: comparisonsOf(fleet), targets: fleet.targets }, null, 2));
  }
}

export async function printFleetGate(directory: string, options: CheckOptions): Promise<FleetGate> {
  const gate = checkFleet(await readFleet(directory), options);
  printTargetWarnings(gate);
  printBlocks(fleetGateBlocks(gate));
  return gate;
}

export function fleetStepSummary(gate: FleetGate): string {
  const title = { type: 'title', text: gate.name } as const;
  return renderFolded(
    [title, fleetConclusion(gate), { type: 'list', items: targetAnswers(gate) }],
    [...outcomeBlocks(gate), ...failureBlocks(gate), ...sideBySideBlocks(gate)],
  );
}

function printTargetWarnings({ targets }: FleetAnalysis): void {
  for (const { name, analysis } of targets)
    printWarnings(
      (analysis?.warnings ?? []).map((each) => ({ ...each, message: `${name}: ${each.message}` })),
    );
}

/** In the job's own folder, the page links to the targets' reports, which are written anew to agree with it. */
export async function writeFleetReport(
  directory: string,
  { out, baseline }: { out?: string; baseline?: string },
): Promise<void> {
  const fleet = await readFleet(directory);
  const { renderFleetReport } = await import('../report/html/fleet-page.js');
  const { renderReport } = await import('../report/html/report-page.js');
  const path = out ?? join(directory, 'report.html');
  const linked = out === undefined;
  await writeReport(path, renderFleetReport(fleet, { baseline, linked }));
  for (const { set } of fleet.targets) {
    printWarnings(set?.warnings ?? []);
    if (set && linked)
      await writeReport(join(set.directory, 'report.html'), await renderReport(set, { baseline }));
  }
  printNote(`Wrote ${path}`);
}
