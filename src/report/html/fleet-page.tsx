import type { VNode } from 'preact';
import type { CompareOptions } from '../../analysis/compare.js';
import { checkFleet, type FleetGate, type TargetGate } from '../../analysis/fleet.js';
import { plural } from '../../analysis/wording.js';
import type { FleetResult } from '../../result/fleet.js';
import { plain, type Block } from '../blocks.js';
import { findingBlocks } from '../comparison-blocks.js';
import {
  comparisonsOf,
  failureBlocks,
  failureText,
  fleetConclusion,
  sideBySideBlocks,
  targetAnswers,
} from '../fleet-blocks.js';
import { gateConclusion } from '../gate-blocks.js';
import { leadBlocks } from '../header-blocks.js';
import { Blocks } from './block-view.js';
import type { Chart } from './charts/chart.js';
import { effectsChart } from './charts/effects.js';
import { Figures } from './figure.js';
import { renderPage, sectionsOf, type Section } from './page.js';

interface FleetPageOptions extends CompareOptions {
  /** Whether the page will lie beside the targets' folders, and can link to their reports. */
  linked?: boolean;
}

/** The targets' effects side by side, then what each target is and how it fared. */
export function renderFleetReport(result: FleetResult, options: FleetPageOptions = {}): string {
  const fleet = checkFleet(result, options);
  const failed = fleet.targets.filter(({ failure }) => failure).length;
  const count = plural(fleet.targets.length, 'target');
  const lead = failed > 0 ? { text: `${failed} of ${count} failed.`, tone: 'bad' as const } : '';
  return renderPage({
    title: `${fleet.name}: ${count}`,
    answer: [fleetConclusion(fleet), { type: 'list', items: targetAnswers(fleet) }],
    lead: [{ type: 'paragraph', text: lead }],
    sections: [
      ...sectionsOf(failureBlocks(fleet)),
      ...sideBySideSection(fleet),
      ...fleet.targets.map((target) => ({
        heading: `Target ${target.name}`,
        content: <TargetView target={target} linked={options.linked} />,
      })),
    ],
  });
}

function sideBySideSection(fleet: FleetGate): Section[] {
  const blocks = sideBySideBlocks(fleet);
  if (blocks.length === 0) return [];
  const content = (
    <>
      <Figures charts={targetsChart(fleet)} />
      <Blocks blocks={blocks} />
    </>
  );
  return [{ heading: 'Effects by target', content }];
}

// A run's own chart of effects, with the targets in the place of its candidates.
function targetsChart(fleet: FleetGate): Chart[] {
  const analyses = fleet.targets.flatMap(({ analysis }) => analysis ?? []);
  const hasOneCandidate = analyses.every(({ pairs }) => pairs.length === 1);
  const comparisons = comparisonsOf(fleet).map((row) => ({
    ...row,
    candidate: hasOneCandidate ? row.target : `${row.candidate} on ${row.target}`,
  }));
  const pairs = fleet.targets.flatMap(() => analyses[0]!.pairs);
  return effectsChart({ ...analyses[0]!, comparisons, pairs });
}

function TargetView({ target, linked }: { target: TargetGate; linked: boolean | undefined }): VNode {
  const { gate } = target;
  const blocks: Block[] = [
    { type: 'paragraph', text: { text: failureText(target), tone: 'bad' } },
    ...(gate ? [...leadBlocks(gate.analysis), ...findingBlocks(gate.analysis), gateConclusion(gate)] : []),
  ];
  return (
    <>
      <Blocks blocks={blocks} />
      {gate && linked && (
        <p>
          <a href={`./${target.name}/report.html`}>The full report of {plain(target.name)}</a>
        </p>
      )}
    </>
  );
}
