const THREE_DIGITS = 3;
const SHOWN_NAMES = 6;
const TIME_UNITS: Scale = [
  [1, ' s'],
  [1e-3, ' ms'],
  [1e-6, ' µs'],
  [1e-9, ' ns'],
];
const BYTE_UNITS: Scale = [
  [2 ** 30, ' GiB'],
  [2 ** 20, ' MiB'],
  [2 ** 10, ' KiB'],
  [1, ' B'],
];
const MULTIPLES: Scale = [
  [1e9, 'G'],
  [1e6, 'M'],
  [1e3, 'k'],
  [1, ''],
];
export const SECONDS_IN = new Map(Object.entries({ s: 1, ms: 1e-3, us: 1e-6, µs: 1e-6, ns: 1e-9 }));

type Scale = [size: number, suffix: string][];

/** Three significant digits, in the multiple of the unit that reads best. */
export function formatValue(value: number, unit: string): string {
  if (value === 0) return '0';
  const [numerator = ''] = unit.split('/');
  const seconds = SECONDS_IN.get(numerator);
  if (seconds) return scaled(value * seconds, TIME_UNITS) + unit.slice(numerator.length);
  if (unit === 'bytes') return scaled(value, BYTE_UNITS);
  if (unit === 'count' && Math.abs(value) < 1000) return String(Number(value.toPrecision(THREE_DIGITS)));
  return scaled(value, MULTIPLES) + (['count', 'ratio', ''].includes(unit) ? '' : ` ${unit}`);
}

/** `≥` marks a lower bound. */
export function formatMedian(
  measured: { median: number; unit: string; lowerBound?: boolean } | undefined,
): string {
  if (!measured) return 'n/a';
  return (measured.lowerBound ? '≥' : '') + formatValue(measured.median, measured.unit);
}

/** Without what a rate counts, for a table in which the metric's name says it. */
export function shortRate(text: string, metric: string): string {
  return text.replace(/ (\w+)\/s$/, (whole, counted) =>
    `_${metric}`.endsWith(`_${counted}_per_s`) ? '/s' : whole,
  );
}

function scaled(value: number, scale: Scale): string {
  const rounded = Number(value.toPrecision(THREE_DIGITS));
  const [size, suffix] = scale.find(([least]) => Math.abs(rounded) >= least) ?? scale.at(-1)!;
  const shown = Number((value / size).toPrecision(THREE_DIGITS));
  return (Math.abs(shown) >= 1000 ? String(shown) : shown.toPrecision(THREE_DIGITS)) + suffix;
}

/** A measured fraction, without a sign: 0.053 is `5.3%`. */
export function formatPercent(fraction: number): string {
  const percent = Math.abs(fraction) * 100;
  return `${percent.toFixed(percent >= 99.95 ? 0 : 1)}%`;
}

/** What a change is measured in: a fraction of the baseline, or the metric's unit. */
export interface ChangeScale {
  scale: 'relative' | 'absolute';
  unit: string;
}

export const RELATIVE: ChangeScale = { scale: 'relative', unit: '' };

/** The size of a change, without a sign. */
export function formatAmount(change: number, { scale, unit }: ChangeScale): string {
  return scale === 'relative' ? formatPercent(change) : formatValue(Math.abs(change), unit);
}

export function formatChange(change: number | null, scale: ChangeScale): string {
  if (change === null) return 'n/a';
  const amount = formatAmount(change, scale);
  return /[1-9]/.test(amount) ? (change > 0 ? '+' : '-') + amount : amount;
}

export function formatInterval(interval: readonly [number, number] | null, scale: ChangeScale): string {
  return interval ? interval.map((end) => formatChange(end, scale)).join(' to ') : 'n/a';
}

/** As the user typed it: `2%`, not `2.0%`. */
export function formatThreshold(threshold: number, scale = RELATIVE): string {
  if (scale.scale === 'absolute') return formatAmount(threshold, scale);
  return `${Number((threshold * 100).toPrecision(6))}%`;
}

export function formatP(p: number | null): string {
  if (p === null) return 'n/a';
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function listOf(names: readonly string[], separator = ', ', most = SHOWN_NAMES): string {
  const shown = names.slice(0, most).join(separator);
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

export function ownerSentence(owners: readonly string[]): string {
  return owners.length > 0 ? ` Owners: ${owners.join(', ')}.` : '';
}

export function caseName({ workload, scenario }: { workload: string; scenario: string }): string {
  return `${workload}/${scenario}`;
}

export function cutShort(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}
