import type { Evidence } from '../compare.js';
import type { Sweep, SweepPoint } from '../sweep.js';
import { caseName, formatChange, formatThreshold, formatValue, listOf, plural } from '../wording.js';
import { intervalClause } from './verdict-sentences.js';

const MOST_SWEEPS = 4;

/** For each sweep: the best value, those that cannot be told from it, and what the worst costs. */
export function sweepSentences({ sweeps }: Evidence): string[] {
  const untold = sweeps.length - MOST_SWEEPS;
  return [
    ...sweeps.slice(0, MOST_SWEEPS).flatMap((sweep) => sentencesOf(sweep, sweeps.length === 1)),
    ...(untold > 0 ? [`The table has ${plural(untold, 'more sweep')}.`] : []),
  ];
}

export function sweepName(sweep: Sweep): string {
  return caseName(sweep) + (sweep.base === undefined ? '' : ` under ${sweep.base}`);
}

/** With commas, the values 1 and 500m would read as one number. */
export function labelsOf(points: readonly SweepPoint[]): string {
  return listOf(
    points.map(({ label }) => label),
    ' and ',
  );
}

function sentencesOf(sweep: Sweep, isOnly: boolean): string[] {
  const { points, keys, metric, unit, threshold } = sweep;
  const having = (...standings: SweepPoint['standing'][]): SweepPoint[] =>
    points.filter(({ standing }) => standings.includes(standing));
  const say = (some: readonly SweepPoint[], one: string, many = one): string[] =>
    some.length > 0 ? [`${labelsOf(some)} ${some.length > 1 ? many : one}.`] : [];
  const [best] = having('best');
  const [subject, key] = [`For ${sweepName(sweep)},`, keys.join(' / ')];
  const lost = say(having('no data'), 'has too few valid trials', 'have too few valid trials');
  if (!best || having('no data').length === points.length - 1)
    return [`${subject} no two values of ${key} can be compared.`, ...lost];
  const within = `within ${formatThreshold(threshold, sweep)}`;
  const worse = having('worse');
  if (worse.length === 0) {
    const sentence =
      having('inconclusive').length === 0
        ? `${subject} ${key} makes no difference: the others are ${within} of ${best.label}.`
        : `${subject} no ${key} is clearly best: ${labelsOf(having('same', 'inconclusive'))} cannot be told from ${best.label}, which looks best.`;
    return [sentence, ...lost];
  }
  const worst = worse.reduce((a, b) => (Math.abs(b.change!) > Math.abs(a.change!) ? b : a));
  const cost = formatChange(worst.change, sweep) + intervalClause({ ...sweep, interval: worst.interval });
  return [
    `${subject} the best ${key} is ${best.label}, with ${metric} at ${formatValue(best.median!, unit)}.`,
    ...say(having('same'), `is ${within} of it`, `are ${within} of it`),
    ...say(having('inconclusive'), 'cannot be told from it'),
    ...(isOnly ? say(worse, `is worse: ${cost}`, `are worse, ${worst.label} the most: ${cost}`) : []),
    ...lost,
  ];
}
