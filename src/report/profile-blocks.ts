import type {
  ProfileComparison,
  ProfileEvidence,
  ProfileTotal,
} from '../analysis/profiles/compare-profiles.js';
import { distinct } from '../analysis/grouping.js';
import { riseOf, type FunctionTime } from '../analysis/profiles/growth.js';
import { shortName } from '../analysis/profiles/hot-spots.js';
import { isLoopHelper } from '../analysis/profiles/stacks.js';
import { formatValue, listOf, plural } from '../analysis/wording.js';
import { note, section, sideTitles, tableOf, type Block, type Text } from './blocks.js';

export const PROFILE_HEADING = 'CPU profiles';
const MOST_ROWS = 12;
const BRIEF_HOT_SPOTS = 2;

type Profiled = ProfileComparison & ProfileTotal;

/** One sentence, about the daemon with the largest rise. Empty without profiles. */
export function profileText(evidence: ProfileEvidence): Text {
  const all = largestRiseFirst(evidence);
  const [first, ...others] = all.filter(hasGrown);
  if (all.length === 0) return '';
  if (!first) {
    const programs = distinct(all.map(({ program }) => program)).join(' or ');
    return `Profile: no function of ${programs} grew beyond noise.`;
  }
  const spots = first.hotSpots.slice(0, BRIEF_HOT_SPOTS).map((name) => {
    const time = first.functions.find((each) => each.name === name)!;
    return `${shortName(name)} (+${seconds(riseOf(time))})`;
  });
  const grown = spots.length > 0 ? ` It grew in ${spots.join(' and ')}.` : '';
  const rest = others.length > 0 ? ` Growth also in ${listOf(others.map(subjectIn(all)), ', ', 1)}.` : '';
  return `Profile: ${totalSentence(first, all)}${grown}${rest}`;
}

export function profileBlocks(evidence: ProfileEvidence): Block[] {
  const all = largestRiseFirst(evidence);
  if (all.length === 0) return [];
  const quiet = all.filter((each) => !hasGrown(each));
  return section(
    PROFILE_HEADING,
    ...all.filter(hasGrown).flatMap((each) => functionBlocks(each, all)),
    {
      type: 'list',
      items: quiet.map((each) => `${totalSentence(each, all)} No function grew beyond noise.`),
    },
    note(
      'CPU time in a mean trial, of each function and all that it calls. * marks where a chain of calls spends its rise. Between two builds, a function that was renamed shows as new.',
    ),
  );
}

function functionBlocks(profiled: Profiled, all: readonly Profiled[]): Block[] {
  const { functions, hotSpots } = profiled;
  const isHot = ({ name }: FunctionTime): boolean => hotSpots.includes(name);
  const rows = functions
    .filter(({ name }) => !isLoopHelper(name))
    .filter((each, index) => index < MOST_ROWS || isHot(each));
  const [before, after] = sideTitles(profiled);
  const hidden = functions.length - rows.length;
  return [
    { type: 'paragraph', text: totalSentence(profiled, all) },
    tableOf(rows, [
      { title: 'function', role: 'key', cell: (row) => shortName(row.name) + (isHot(row) ? ' *' : '') },
      { title: before, role: 'number', cell: (row) => seconds(row.baseline_s) },
      { title: after, role: 'number', cell: (row) => seconds(row.candidate_s) },
      { title: 'rise', role: 'number', cell: (row) => `+${seconds(riseOf(row))}` },
    ]),
    note(hidden > 0 ? `${plural(hidden, 'more function')} grew: compare --format json lists all.` : ''),
  ];
}

function totalSentence(profiled: Profiled, all: readonly Profiled[]): string {
  const { baseline_s, candidate_s, grew } = profiled;
  const doubt = grew ? '' : ', no clear rise';
  return `${subjectIn(all)(profiled)} took ${seconds(candidate_s)} of CPU a trial, against ${seconds(baseline_s)}${doubt}.`;
}

/** Names only what tells it from the others. */
function subjectIn(all: readonly Profiled[]): (profiled: Profiled) => string {
  const varies = (key: 'workload' | 'candidate'): boolean => all.some((each) => each[key] !== all[0]![key]);
  return ({ program, workload, candidate }) =>
    program +
    (varies('workload') ? ` in ${workload}` : '') +
    (varies('candidate') ? ` under ${candidate}` : '');
}

function largestRiseFirst({ profiles, profileTotals }: ProfileEvidence): Profiled[] {
  const largest = (each: Profiled): number => riseOf(each.grew ? each : (each.functions[0] ?? each));
  return profiles
    .map((each, index) => ({ ...each, ...profileTotals[index]! }))
    .sort((a, b) => largest(b) - largest(a));
}

function hasGrown({ grew, functions }: Profiled): boolean {
  return grew || functions.length > 0;
}

function seconds(value: number): string {
  return formatValue(value, 's');
}
