import { stringify } from 'yaml';
import type { Analysis, CompareOptions } from '../../analysis/compare.js';
import { checkResultSet, type GateResult } from '../../analysis/gate.js';
import { caseName, plural } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { printable } from '../../base/printable.js';
import { shellQuote } from '../../host/quote.js';
import type { ResultSet, Run } from '../../result/format.js';
import { answerTexts, sideEffectTexts } from '../answer-blocks.js';
import { plain, toneOf, type Block } from '../blocks.js';
import { findingBlocks } from '../comparison-blocks.js';
import { featureBlocks, placementBlocks, spreadBlocks } from '../evidence-blocks.js';
import { factorBlocks } from '../factor-blocks.js';
import { checkBlocks, outcomeText } from '../gate-blocks.js';
import { leadBlocks, titleOf } from '../header-blocks.js';
import { profileBlocks, profileText, PROFILE_HEADING } from '../profile-blocks.js';
import { sweepBlocks } from '../sweep-blocks.js';
import { verdictBlocks } from '../verdict-blocks.js';
import { Blocks } from './block-view.js';
import type { Chart } from './charts/chart.js';
import { runCharts, type RunCharts } from './charts/run-charts.js';
import { Figures } from './figure.js';
import { daemonBlocks, otherMetricBlocks } from './metric-blocks.js';
import { renderPage, sectionsOf, type Section } from './page.js';
import { configurationBlocks, problemBlocks } from './run-blocks.js';
import { linkTo, oddTrialSection, TrialPanels } from './trial-panels.js';
import { trialsToTell } from './trials-to-tell.js';
import { VerdictLines, Verdicts } from './verdicts.js';

interface ReportOptions extends CompareOptions {
  /** Where the page will lie, for its links to the logs. Default: in the result set. */
  pageFolder?: string;
}

/** One self-contained page: the answer and the gate's result, then the evidence for them. */
export async function renderReport(set: ResultSet, options: ReportOptions = {}): Promise<string> {
  const gate = checkResultSet(set, options);
  const { analysis } = gate;
  const trials = await trialsToTell(set, options.pageFolder ?? set.directory);
  const charts = runCharts(set, analysis, new Map(trials.map((each) => [each.position, linkTo(each)])));
  const linkToLog = (log: string): string | undefined => {
    const told = trials.find(({ trial }) => trial.log === log);
    return told && linkTo(told);
  };
  const [headline, why, next] = answerTexts(analysis);
  const outcome = outcomeText(gate);

  return renderPage({
    title: titleOf(analysis),
    answer: [
      {
        type: 'lines',
        items: [
          headline,
          { text: `Gate: ${plain(outcome)}`, tone: toneOf(outcome) },
          why,
          ...sideEffectTexts(analysis),
          profileText(analysis),
          next,
        ],
      },
    ],
    lead: [...startBlocks(set.run), ...leadBlocks(analysis)],
    sections: [
      ...gateSection(gate),
      ...sweepSection(analysis, charts),
      ...sectionsOf(findingBlocks(analysis)),
      ...(analysis.pairs.length > 0
        ? [{ heading: 'Verdicts', content: <Verdicts analysis={analysis} /> }]
        : []),
      ...limitSection(gate),
      ...effectSection(analysis, charts),
      ...caseSection(analysis, charts),
      ...oddTrialSection(trials),
      ...percentileSection(charts),
      // Its sentences stand beside the verdicts that they explain.
      ...sectionsOf(factorBlocks(analysis).filter(({ type }) => type !== 'list')),
      ...profileSection(analysis, charts),
      ...placementSection(analysis, charts),
      ...sectionsOf([...featureBlocks(analysis), ...spreadBlocks(analysis), ...daemonBlocks(analysis)]),
      ...otherMetricSection(analysis),
      ...sectionsOf([...problemBlocks(analysis, linkToLog), ...configurationBlocks(set.run, analysis)]),
      ...repeatSection(set.run),
    ],
    overlays: <TrialPanels trials={trials} />,
  });
}

/** A reader who comes from a history must see which night this is. */
function startBlocks({ startedAt }: Run): Block[] {
  const when = startedAt?.replace(/^(.{10})T(\d\d:\d\d).*Z$/, '$1 $2 UTC');
  return when ? [{ type: 'list', items: [`Started ${when}`] }] : [];
}

/** Why the gate did not pass. Limits have a section of their own. */
function gateSection(gate: GateResult): Section[] {
  const checks = gate.checks.filter(
    ({ kind, status }) => kind !== 'limit' && status !== 'pass' && status !== 'inconclusive',
  );
  return checks.length > 0
    ? [{ heading: 'Gate', content: <Blocks blocks={checkBlocks({ ...gate, checks })} /> }]
    : [];
}

function sweepSection(analysis: Analysis, { sweeps }: RunCharts): Section[] {
  return sectionsOf(sweepBlocks(analysis)).map(({ heading, content }) => ({
    heading,
    content: [<Figures charts={sweeps} />, content],
  }));
}

function limitSection(gate: GateResult): Section[] {
  const blocks = checkBlocks({ ...gate, checks: gate.checks.filter(({ kind }) => kind === 'limit') });
  return blocks.length > 0 ? [{ heading: 'Limits', content: <Blocks blocks={blocks} /> }] : [];
}

function effectSection(analysis: Analysis, { effects }: RunCharts): Section[] {
  const blocks = verdictBlocks(analysis);
  if (blocks.length === 0) return [];
  const content = (
    <>
      <Figures charts={effects} />
      <Blocks blocks={analysis.pairs.length > 1 ? blocks : withoutHeadings(blocks)} />
    </>
  );
  return [{ heading: 'Effect sizes', content }];
}

function caseSection(analysis: Analysis, { cases, leftOut }: RunCharts): Section[] {
  if (cases.length === 0) return [];
  const primaries = groupBy(
    analysis.comparisons.filter(
      (row) => row.primary && (analysis.pairs.length === 1 || row.verdict !== 'same'),
    ),
    caseName,
  );
  const said = new Set<string | undefined>();
  const withNewNote = (chart: Chart): Chart => {
    const note = said.has(chart.note) ? undefined : chart.note;
    said.add(chart.note);
    return { ...chart, note };
  };
  const content = (
    <>
      {leftOut > 0 && (
        <p class="quiet">Not drawn: {plural(leftOut, 'more case')}. Those that changed are drawn first.</p>
      )}
      {cases.map(({ data, charts }) => (
        <>
          <h3>{plain(caseName(data))}</h3>
          <VerdictLines analysis={analysis} rows={primaries.get(caseName(data)) ?? []} />
          <Figures charts={charts.map(withNewNote)} subject={caseName(data)} />
        </>
      ))}
    </>
  );
  return [{ heading: 'Trials', content }];
}

function percentileSection({ percentiles }: RunCharts): Section[] {
  return percentiles.length > 0
    ? [{ heading: 'Percentiles', content: <Figures charts={percentiles} /> }]
    : [];
}

function profileSection(analysis: Analysis, { flameGraphs }: RunCharts): Section[] {
  const blocks = withoutHeadings(profileBlocks(analysis));
  if (blocks.length + flameGraphs.length === 0) return [];
  return [
    { heading: PROFILE_HEADING, content: [<Blocks blocks={blocks} />, <Figures charts={flameGraphs} />] },
  ];
}

function placementSection(analysis: Analysis, { cpuMaps }: RunCharts): Section[] {
  return sectionsOf(placementBlocks(analysis)).map(({ heading, content }) => ({
    heading,
    content: [<Figures charts={cpuMaps} />, content],
  }));
}

function otherMetricSection(analysis: Analysis): Section[] {
  const blocks = otherMetricBlocks(analysis);
  const content = (
    <details>
      <summary>Every metric that does not gate</summary>
      <Blocks blocks={blocks} />
    </details>
  );
  return blocks.length > 0 ? [{ heading: 'Other metrics', content }] : [];
}

function repeatSection({ command, job }: Run): Section[] {
  if (!command && !job) return [];
  const content = (
    <>
      {command && <pre>{printable(shellQuote(['nodebench', ...command]))}</pre>}
      {job && (
        <p>
          Given the folder of this result set, <code>nodebench run</code> repeats the job as it was, and names
          what has changed since.
        </p>
      )}
      {job && (
        <details>
          <summary>The job, with its defaults filled in</summary>
          <pre>{printable(stringify(job))}</pre>
        </details>
      )}
    </>
  );
  return [{ heading: 'Repeat it', content }];
}

function withoutHeadings(blocks: readonly Block[]): Block[] {
  return blocks.filter(({ type }) => type !== 'heading');
}
