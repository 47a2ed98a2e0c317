import * as Plot from '@observablehq/plot';
import type { Analysis } from '../../../analysis/compare.js';
import { canBeJudged } from '../../../analysis/profiles/compare-profiles.js';
import { profileContrasts, roundCount, type ProfileContrast } from '../../../analysis/profiles/contrasts.js';
import { growthIn, riseOf } from '../../../analysis/profiles/growth.js';
import { shortName } from '../../../analysis/profiles/hot-spots.js';
import { callTree, type CallNode } from '../../../analysis/profiles/stacks.js';
import { sidesOf, type Side } from '../../../analysis/sides.js';
import { formatValue } from '../../../analysis/wording.js';
import type { ResultSet } from '../../../result/format.js';
import { plain } from '../../blocks.js';
import {
  CHARACTER_WIDTH,
  draw,
  PAGE_WIDTH,
  PANEL_WIDTH,
  shorten,
  type Chart,
  type Drawing,
} from './chart.js';
import { COLOURS } from './palette.js';

const MOST_GRAPHS = 4;
const ROW_HEIGHT = 17;
const MOST_ROWS = 36;
const NARROWEST_FRAME = 8;
const SHORTEST_LABEL = 6;

interface Frame {
  node: CallNode;
  depth: number;
  x: number;
  width: number;
}

/** The functions that changed beyond noise. */
interface Changes {
  grown: ReadonlySet<string>;
  shrunk: ReadonlySet<string>;
}

/** A differential flame graph for each daemon, workload and candidate, those with the largest change first. */
export function flameGraphs(set: ResultSet, { pairs }: Pick<Analysis, 'pairs'>): Chart[] {
  if (!set.trials.some(({ profiles }) => profiles)) return [];
  const sides = sidesOf(set);
  const sideNamed = (name: string): Side => sides.find((side) => side.name === name)!;
  const contrasts = profileContrasts(
    [set],
    pairs.map(({ baseline, candidate }) => [sideNamed(baseline), sideNamed(candidate)]),
  );
  const graphs = contrasts
    .filter((contrast) => roundCount(contrast) > 0)
    .map((contrast) => ({ contrast, root: callTree(contrast) }))
    .filter(({ root }) => sizeOf(root) > 0)
    .sort((a, b) => Math.abs(riseOf(b.root)) - Math.abs(riseOf(a.root)));
  const count = Math.max(1, contrasts.filter(canBeJudged).length);
  const leftOut =
    graphs.length > MOST_GRAPHS ? ` Of ${graphs.length} graphs, the largest changes are drawn.` : '';
  return graphs.slice(0, MOST_GRAPHS).map(({ contrast, root }) => {
    const { program, workload, baseline, candidate, rounds } = contrast;
    const changes = {
      grown: grownIn(contrast, count),
      shrunk: grownIn({ ...contrast, rounds: [rounds[1], rounds[0]] }, count),
    };
    return {
      subject: ['flame-graph', program, workload, candidate],
      title: `Differential flame graph of ${program} in ${workload}: ${candidate} against ${baseline}`,
      note: `Callers are above what they call. A frame is as wide as its CPU time under both variants together, and darker the more it changed. Point at one for its figures.${leftOut}`,
      legend: [
        { label: `grew under ${candidate}`, colour: COLOURS.vermilion, glyph: '▲' },
        { label: 'shrank', colour: COLOURS.blue, glyph: '▼' },
        {
          label: canBeJudged(contrast) ? 'within noise' : 'too few rounds to tell',
          colour: COLOURS.grey,
          glyph: '■',
        },
      ],
      drawing: drawFrames(root, changes, PAGE_WIDTH),
      narrow: drawFrames(root, changes, PANEL_WIDTH),
    };
  });
}

function grownIn(contrast: ProfileContrast, contrastCount: number): Set<string> {
  const { functions, totalGrew } = growthIn(contrast, contrastCount);
  return new Set([...functions.map(({ name }) => name), ...(totalGrew ? [contrast.program] : [])]);
}

function drawFrames(root: CallNode, { grown, shrunk }: Changes, width: number): Drawing {
  const frames = layOut({ node: root, depth: 0, x: 0, width });
  const rows = 1 + frames.reduce((deepest, { depth }) => Math.max(deepest, depth), 0);
  // A function may have grown as a whole, and not under this caller.
  const directionOf = ({ node }: Frame): number =>
    (riseOf(node) > 0 ? grown : shrunk).has(node.name) ? Math.sign(riseOf(node)) : 0;
  const roomOf = (frame: Frame): number => Math.floor((frame.width - 4) / CHARACTER_WIDTH);
  return draw({
    width,
    height: rows * ROW_HEIGHT,
    margin: 0,
    x: { domain: [0, width], axis: null },
    y: { domain: [rows, 0], axis: null },
    opacity: { type: 'identity' },
    marks: [
      Plot.rect(frames, {
        x1: 'x',
        x2: (frame: Frame) => frame.x + frame.width,
        y1: 'depth',
        y2: ({ depth }: Frame) => depth + 1,
        inset: 0.5,
        fill: (frame: Frame) => [COLOURS.blue, COLOURS.grey, COLOURS.vermilion][directionOf(frame) + 1],
        fillOpacity: (frame: Frame) =>
          0.22 + 0.45 * ((directionOf(frame) * riseOf(frame.node)) / sizeOf(frame.node)),
        title: ({ node: { name, baseline_s, candidate_s } }: Frame) =>
          `${plain(name)}\n${formatValue(baseline_s, 's')} → ${formatValue(candidate_s, 's')} a trial`,
      }),
      Plot.text(
        frames.filter((frame) => roomOf(frame) >= SHORTEST_LABEL),
        {
          x: 'x',
          y: ({ depth }: Frame) => depth + 0.5,
          dx: 3,
          textAnchor: 'start',
          pointerEvents: 'none',
          text: (frame: Frame) => {
            const mark = ['▼ ', '', '▲ '][directionOf(frame) + 1]!;
            return mark + labelOf(frame.node.name, roomOf(frame) - mark.length);
          },
        },
      ),
    ],
  });
}

/** Where room is short, the package and the receiver go first. */
function labelOf(name: string, room: number): string {
  const short = shortName(name);
  return shorten(short.length <= room ? short : short.replace(/^[^.]*\.(\(.*?\)\.)?/, ''), room);
}

/** A frame and all that it calls, the widest first. */
function layOut(frame: Frame): Frame[] {
  if (frame.width < NARROWEST_FRAME || frame.depth >= MOST_ROWS) return [];
  let { x } = frame;
  const callees = [...frame.node.callees.values()].sort((a, b) => sizeOf(b) - sizeOf(a));
  const below = callees.flatMap((node) => {
    const width = sizeOf(node) > 0 ? (frame.width * sizeOf(node)) / sizeOf(frame.node) : 0;
    x += width;
    return layOut({ node, depth: frame.depth + 1, x: x - width, width });
  });
  return [frame, ...below];
}

/** Both sides count, so that what is gone under the candidate can be seen too. */
function sizeOf({ baseline_s, candidate_s }: CallNode): number {
  return baseline_s + candidate_s;
}
