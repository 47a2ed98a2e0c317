import { NodebenchError } from '../../base/errors.js';
import type { Warning } from '../../base/warning.js';
import { isoTime, quoted } from './measurement.js';

interface LabelledRun {
  label: string | undefined;
  startedAt: string | undefined;
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH_NAME = `(?<month>${MONTHS.join('|')})[a-z]*\\.?`;
const YEAR = String.raw`(?<year>(?:19|20)?\d\d)`;
const CLOCK = String.raw`(?:(?:T|,? |[_-])(?<hour>\d\d?)[:.-]?(?<minute>\d\d)(?:[:.-]?(?<second>\d\d(?:\.\d+)?))?\s?(?<half>[ap]m)?\s?(?<zone>Z|[+-]\d\d:?\d\d)?)?`;
const dated = (date: string): RegExp => new RegExp(String.raw`(?<![\d.])${date}${CLOCK}(?!\d)`, 'i');
const UNAMBIGUOUS = [
  dated(String.raw`(?<year>(?:19|20)\d\d)[-/._](?<month>\d\d?)[-/._](?<day>\d\d?)`),
  dated(String.raw`(?<![a-z\d]{2})(?<year>20\d\d)(?<month>\d\d)(?<day>\d\d)`),
  dated(String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -]${MONTH_NAME},?[ -]${YEAR}`),
  dated(String.raw`${MONTH_NAME} (?<day>\d\d?)(?:st|nd|rd|th)?,? ${YEAR}`),
  dated(String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>(?:19|20)\d\d)`),
  // A version such as 1.30.12 has no leading zero, but a date with a short year has.
  dated(String.raw`(?<day>\d\d)\.(?<month>\d\d)\.(?<year>\d\d)`),
];
const DAY_FIRST = dated(String.raw`(?<day>\d\d?)[-/](?<month>\d\d?)[-/]${YEAR}`);
const MONTH_FIRST = dated(String.raw`(?<month>\d\d?)[-/](?<day>\d\d?)[-/]${YEAR}`);
/** As the C locale sorts, and as others do. */
const ALPHABETS = [
  (a: string, b: string): number => (a <= b ? -1 : 1),
  (a: string, b: string): number => a.localeCompare(b, 'en', { ignorePunctuation: true }),
];

/** Oldest first: by the files' own times, by dates in the labels, by numbers in them, or else as they appear. */
export function orderRuns(runs: readonly LabelledRun[]): { runs: LabelledRun[]; warnings: Warning[] } {
  const readings = [DAY_FIRST, MONTH_FIRST].map((form) =>
    runs.map(({ label, startedAt }) => ({
      label,
      startedAt: startedAt ?? dateIn(label ?? '', [...UNAMBIGUOUS, form]),
    })),
  );
  const [first, second] = readings
    .filter((reading) => reading.every(({ startedAt }) => startedAt))
    .map(byTime);
  if (first) return { runs: second ? agreed(first, second) : first, warnings: [] };

  const labels = runs.map(({ label = '' }) => label);
  const undated = runs.map(({ label }) => ({ label, startedAt: undefined }));
  const [odd, fewestUndated] = readings
    .map((reading) => reading.filter(({ startedAt }) => !startedAt))
    .map((lacking) => [lacking[0]?.label ?? '', lacking.length] as const)
    .sort((a, b) => a[1] - b[1])[0]!;
  if (fewestUndated < runs.length) {
    const message = `The run ${quoted(odd)} has no date, as others have, so the runs stay in the order of the file, and ${quoted(labels.at(-1)!)} counts as the newest.`;
    return { runs: undated, warnings: [{ code: 'run-order', message }] };
  }
  return byNumber(undated, labels);
}

/** A shell lists files by the alphabet, with v1.10 before v1.9, so that order says nothing of their age. */
function byNumber(runs: LabelledRun[], labels: readonly string[]): ReturnType<typeof orderRuns> {
  const naturally = new Intl.Collator('en', { numeric: true }).compare;
  const numbered = runs.toSorted((a, b) => naturally(a.label ?? '', b.label ?? ''));
  const isInOrder = numbered.every((run, position) => run === runs[position]);
  const isAlphabetical = ALPHABETS.some((compare) =>
    labels.slice(1).every((label, before) => compare(labels[before]!, label) <= 0),
  );
  const numbering = numberingOf(labels);
  const warned = (order: LabelledRun[], how: string): ReturnType<typeof orderRuns> => ({
    runs: order,
    warnings: [
      { code: 'run-order', message: `${how}, so ${quoted(order.at(-1)?.label ?? '')} counts as the newest.` },
    ],
  });
  if (numbering && isInOrder) return { runs, warnings: [] };
  if (numbering === 'counter' || (numbering && isAlphabetical))
    return warned(numbered, 'The runs are put in the order of their numbers');
  // A patch of an old release may well come after a newer release.
  if (numbering) return warned(runs, 'The runs stay in the order given, which is not that of their numbers');
  if (isAlphabetical && runs.length > 2)
    return warned(
      runs,
      'No date or number orders the runs. They stay in the order given, which is alphabetical',
    );
  return { runs, warnings: [] };
}

/** A `counter` is one number that tells the labels apart, as in build-41-f3a9. A `version` has several. */
export function numberingOf(labels: readonly string[]): 'counter' | 'version' | undefined {
  const kinds = (form: (label: string) => string | undefined): number => new Set(labels.map(form)).size;
  if (kinds((label) => label.replace(/\d+/, '\0')) === 1) return 'counter';
  if (kinds((label) => label.replace(/\d+/g, '\0')) === 1) return 'version';
  const start = (label: string): string | undefined => /^\D*\d+(?=[-_ /])/.exec(label)?.[0];
  const areCounted = labels.every(start) && kinds(start) === labels.length;
  return areCounted && kinds((label) => label.replace(/\d.*/s, '')) === 1 ? 'counter' : undefined;
}

/** Runs of one day keep the direction of the file. */
function byTime(runs: readonly LabelledRun[]): LabelledRun[] {
  const time = ({ startedAt }: LabelledRun): number => Date.parse(startedAt ?? '');
  const oldestFirst = time(runs[0]!) > time(runs.at(-1)!) ? runs.toReversed() : runs;
  return oldestFirst.toSorted((a, b) => time(a) - time(b));
}

/** 01/02/2026 reads two ways. That matters only where the two give different orders. */
function agreed(dayFirst: LabelledRun[], monthFirst: LabelledRun[]): LabelledRun[] {
  const disputed = dayFirst.find(({ label }, position) => label !== monthFirst[position]!.label);
  if (disputed) {
    const message = `The run ${quoted(disputed.label ?? '')} could have its day or its month first, and the order of the runs depends on which.`;
    throw new NodebenchError('input', message, { hint: 'Write the dates like 2026-01-31.' });
  }
  const isSure = dayFirst.every(({ startedAt }, position) => startedAt === monthFirst[position]!.startedAt);
  return isSure ? dayFirst : dayFirst.map(({ label }) => ({ label, startedAt: undefined }));
}

/** A time with no zone is taken as UTC. */
function dateIn(label: string, forms: readonly RegExp[]): string | undefined {
  const text = label.slice(0, 200).normalize('NFKC');
  for (const form of forms) {
    const parts = form.exec(text)?.groups;
    if (!parts) continue;
    const { year = '', month = '', day, hour = '0', minute = '0', second = '0', half, zone = 'Z' } = parts;
    const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.toLowerCase());
    const midnight = new Date(Date.UTC(Number(year.padStart(4, '20')), monthIndex, Number(day)));
    if (midnight.getUTCMonth() !== monthIndex) continue;
    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
    // Digits after a date may be a build number.
    if (hours > 23 || Number(minute) > 59) return midnight.toISOString();
    const start = Date.parse(`${midnight.toISOString().slice(0, 10)}T00:00${zone.toUpperCase()}`);
    return isoTime(start + ((hours * 60 + Number(minute)) * 60 + Number(second)) * 1000);
  }
  return undefined;
}
