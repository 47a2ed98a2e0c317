import { mapValues } from '../../base/record.js';

const MAX_SERIES = 200_000;
export const MAX_KEPT_SERIES = 20_000;
const MAX_LINE_LENGTH = 65_536;

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const PAIR = String.raw`[ \t]*[A-Za-z_]\w*[ \t]*=[ \t]*${QUOTED}[ \t]*`;
const NUMBER = String.raw`[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)`;
const SAMPLE = new RegExp(
  String.raw`^([a-z_:][\w:]*)(?:[ \t]*\{((?:${PAIR},)*(?:${PAIR}|[ \t]*))\}[ \t]*|[ \t]+)` +
    String.raw`(${NUMBER})(?:[ \t]+(-?\d+(?:\.\d+)?(?:e\+?\d+)?))?(?:[ \t]+# .*)?$`,
  'is',
);
const LABEL = new RegExp(String.raw`(\w+)[ \t]*=[ \t]*(${QUOTED})`, 'gs');
const TYPE = /^#[ \t]*TYPE[ \t]+(\S+)[ \t]+(\w+)$/;

export type Labels = Readonly<Record<string, string>>;

export interface Sample {
  name: string;
  /** Without the empty ones, which Prometheus treats as absent. */
  labels: Labels;
  value: number;
  /** Set by sources that serve a figure from earlier. */
  timestampMs?: number | undefined;
}

export interface Scrape {
  samples: Sample[];
  /** `counter`, `gauge`, `histogram` or `summary`, by family. */
  types: Map<string, string>;
  /** Of the whole scrape, kept or not. */
  seriesCount: number;
}

/**
 * Reads Prometheus's text format or OpenMetrics. Every line is checked, and the samples of `wanted` names are kept.
 * A source may echo its `token`, which is then hidden in labels and errors.
 */
export function parseExposition(text: string, wanted: (name: string) => boolean, token?: string): Scrape {
  const hide = (quote: string): string => (token ? quote.replaceAll(token, '(hidden)') : quote);
  const scrape: Scrape = { samples: [], types: new Map(), seriesCount: 0 };
  const msPerTick = /^# EOF\s*$/m.test(text.slice(-16)) ? 1000 : 1;
  const seen = new Set<string>();
  for (let start = 0, end = 0, number = 1; start < text.length; start = end + 1, number++) {
    end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    if (end - start > MAX_LINE_LENGTH)
      throw new Error(`line ${number} is longer than the limit of ${MAX_LINE_LENGTH} characters`);
    const line = text.slice(start, end).trim();
    if (line === '' || line.startsWith('#')) {
      const [, family, type] = TYPE.exec(line) ?? [];
      if (family && type && wanted(family)) scrape.types.set(family, type);
      continue;
    }
    const [, name, labels = '', value = '', timestamp] = SAMPLE.exec(line) ?? [];
    if (!name) throw new Error(`line ${number} is not a Prometheus sample: ${hide(line).slice(0, 80)}`);
    if (++scrape.seriesCount > MAX_SERIES)
      throw new Error(`it has more than the limit of ${MAX_SERIES} series`);
    if (!wanted(name)) continue;
    const timestampMs = timestamp === undefined ? undefined : Number(timestamp) * msPerTick;
    const sample = {
      name,
      labels: mapValues(parseLabels(labels), hide),
      value: parseNumber(value),
      timestampMs,
    };
    if (seen.size === seen.add(seriesKey(name, sample.labels)).size)
      throw new Error(`line ${number} repeats a series of ${name}`);
    if (scrape.samples.push(sample) > MAX_KEPT_SERIES)
      throw new Error(`its listed metrics have more than the limit of ${MAX_KEPT_SERIES} series`);
  }
  return scrape;
}

/** Equal for the same series, whatever the order of its labels. */
export function seriesKey(name: string, labels: Labels, ignored: readonly string[] = []): string {
  const names = Object.keys(labels).filter((label) => !ignored.includes(label));
  return JSON.stringify([name, names.sort().map((label) => [label, labels[label]])]);
}

export function parseNumber(text: string): number {
  if (!/inf/i.test(text)) return Number(text);
  return text.startsWith('-') ? -Infinity : Infinity;
}

function parseLabels(text: string): Labels {
  const pairs = Array.from(text.matchAll(LABEL), ([, name = '', quoted = '']): [string, string] => [
    name,
    quoted.slice(1, -1).replace(/\\(["\\n])/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped)),
  ]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== ''));
}
