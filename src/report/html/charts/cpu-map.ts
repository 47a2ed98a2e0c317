import * as Plot from '@observablehq/plot';
import type { Analysis, Summary } from '../../../analysis/compare.js';
import { distinct } from '../../../analysis/grouping.js';
import type { SeenPlacement } from '../../../analysis/summary.js';
import { parseCpuList } from '../../../base/cpuset.js';
import { groupBy } from '../../../base/group-by.js';
import { byCore, threadsPerCore, type Machine } from '../../../base/machine.js';
import type { Fingerprint } from '../../../result/format.js';
import { draw, labelScale, marginFor, PAGE_WIDTH, PANEL_WIDTH, type Chart, type Drawing } from './chart.js';
import { COLOURS } from './palette.js';

const MOST_CPUS_IN_PANEL = 16;
const TICK_SPACING = 26;
const LONGEST_LABEL = 26;
const USES = {
  exclusive: { label: 'workload, exclusive', colour: COLOURS.blue, glyph: '■' },
  shared: { label: 'workload, shared', colour: '#9ccfee', glyph: '■' },
  neighbour: { label: 'neighbour', colour: COLOURS.orange, glyph: '■' },
  load: { label: 'load', colour: COLOURS.green, glyph: '■' },
  reserved: { label: 'reserved for the system', colour: COLOURS.grey, glyph: '■' },
};

type Use = keyof typeof USES;

interface Lane {
  label: string;
  /** `share` is of the lane's trials. */
  cells: { cpu: number; use: Use; share: number }[];
}

/** For each scenario, the CPUs that each variant's workloads and neighbours were allowed. */
export function cpuMaps({ summaries }: Analysis, { machine, reservedCpus }: Fingerprint): Chart[] {
  const placed = summaries.filter(({ placements }) => placements.length > 0);
  const reserved = laneOf('reserved', [{ cpus: reservedCpus, use: 'reserved', trials: 1 }]);
  return [...groupBy(placed, ({ scenario }) => scenario)].flatMap(([scenario, own]) => {
    const lanes = lanesOf(own);
    return lanes.length > 0 ? cpuMap(scenario, [...lanes, ...reserved], machine) : [];
  });
}

export function lanesOf(summaries: readonly Summary[]): Lane[] {
  return [...groupBy(summaries, ({ variant }) => variant)].flatMap(([variant, own]) => {
    const seen = own.flatMap(({ placements }) => placements);
    const useOf = ({ exclusive }: SeenPlacement): Use => (exclusive ? 'exclusive' : 'shared');
    return [
      ...laneOf(
        `${variant} · workload`,
        seen.map((each) => ({ ...each, use: useOf(each) })),
      ),
      ...laneOf(
        `${variant} · neighbour`,
        seen.map(({ neighbourCpus, trials }) => ({ cpus: neighbourCpus, use: 'neighbour', trials })),
      ),
      ...laneOf(
        `${variant} · load`,
        own
          .flatMap(({ containers }) => containers)
          .filter(({ role }) => role === 'load')
          .map(({ placement, trials }) => ({ cpus: placement.cpus, use: 'load', trials })),
      ),
    ];
  });
}

function laneOf(label: string, seen: readonly { cpus?: string; use: Use; trials: number }[]): Lane[] {
  const total = seen.reduce((sum, { trials }) => sum + trials, 0);
  const uses = seen.flatMap(({ cpus = '', use, trials }) =>
    (parseCpuList(cpus) ?? []).map((cpu) => ({ cpu, use, trials })),
  );
  const cells = [...groupBy(uses, ({ cpu, use }) => `${cpu} ${use}`).values()].map((alike) => ({
    cpu: alike[0].cpu,
    use: alike[0].use,
    share: alike.reduce((sum, { trials }) => sum + trials, 0) / total,
  }));
  return cells.length > 0 ? [{ label, cells }] : [];
}

function cpuMap(scenario: string, lanes: readonly Lane[], machine: Machine | undefined): Chart {
  const cells = lanes.flatMap((lane) => lane.cells);
  const used = cells.map(({ cpu }) => cpu).sort((a, b) => a - b);
  const cpus = distinct([...(machine ? byCore(machine) : []), ...used]);
  const numaStarts = [...groupBy(machine?.cpus ?? [], ({ numaNode }) => numaNode).values()]
    .map((node) => Math.min(...node.map(({ id }) => cpus.indexOf(id))))
    .filter((column) => column > 0);
  const notes = [
    'The CPUs each was allowed.',
    cells.some(({ share }) => share < 1) && 'A part-filled cell was allowed in that share of trials.',
    machine && threadsPerCore(machine) > 1 && 'Threads of a core stand together.',
    numaStarts.length > 0 && 'A line divides NUMA nodes.',
  ];
  const panel = drawLanes(lanes, cpus, numaStarts, PANEL_WIDTH);
  return {
    subject: ['cpu-map', scenario],
    title: `CPU map: ${scenario}`,
    note: notes.filter(Boolean).join(' '),
    legend: distinct(cells.map(({ use }) => use)).map((use) => USES[use]),
    ...(cpus.length > MOST_CPUS_IN_PANEL
      ? { drawing: drawLanes(lanes, cpus, numaStarts, PAGE_WIDTH), narrow: panel }
      : { drawing: panel }),
  };
}

function drawLanes(
  lanes: readonly Lane[],
  cpus: readonly number[],
  numaStarts: readonly number[],
  width: number,
): Drawing {
  const labels = lanes.map(({ label }) => label);
  const marginLeft = marginFor(labels, LONGEST_LABEL);
  const cellWidth = (width - marginLeft) / cpus.length;
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(TICK_SPACING / cellWidth)));
  const halfCell = cellWidth < 6 ? 0.5 : 0.5 - 1 / cellWidth;
  const blocks = lanes.flatMap(({ cells }, row) =>
    cells.map((cell) => ({ ...cell, row, column: cpus.indexOf(cell.cpu) })),
  );
  return draw({
    width,
    height: lanes.length * 22 + 26,
    marginTop: 22,
    marginBottom: 4,
    marginLeft,
    marginRight: 8,
    x: {
      axis: 'top',
      label: null,
      tickSize: 0,
      domain: [-0.5, cpus.length - 0.5],
      ticks: [...cpus.keys()].filter((column) => column % step === 0),
      tickFormat: (column: number) => `${cellWidth > 50 ? 'CPU ' : ''}${cpus[column]}`,
    },
    y: { axis: null, domain: [0, 1] },
    fy: { ...labelScale(labels, LONGEST_LABEL), axis: 'left', padding: 0.15 },
    marks: [
      Plot.frame({ fill: 'currentColor', fillOpacity: 0.06 }),
      Plot.rectY(blocks, {
        x1: blocks.map(({ column }) => column - halfCell),
        x2: blocks.map(({ column }) => column + halfCell),
        y: 'share',
        fy: 'row',
        shapeRendering: 'crispEdges',
        fill: blocks.map(({ use }) => USES[use].colour),
      }),
      Plot.ruleX(
        numaStarts.map((column) => column - 0.5),
        { strokeWidth: 2, insetTop: -2, insetBottom: -2 },
      ),
    ],
  });
}
