import type { MetricInfo } from '../format.js';
import { STANDARD_METRICS, type StandardMetric } from '../standard-metrics.js';
import { isTimeUnit } from '../units.js';

const anyWord = (words: string): RegExp =>
  new RegExp(String.raw`\b(?:${words.replaceAll(' ', '|')})(?:e?s)?\b`);

const PER_TIME = /\bper (?:[nuµm]?s|secs?|second|min|minute|h|hour)\b/;
const RATE = anyWord('[qrtf]ps iops [kmgt]?bps [kmgt]?flops [kmg]?pps mips throughput goodput bandwidth');
const GAIN = anyWord('speed speedup accuracy efficiency availability hit success ipc');
/** Unwanted at any rate, so that even `errors/s` is better low. */
const TROUBLE = anyWord(
  'err error fail failed failure drop dropped lost loss miss fault retry retries retransmit timeout restart ' +
    'eviction throttle throttled throttling switch migration alloc allocation gc stall conflict oom',
);
const COST = anyWord(
  'time latency latencies duration elapsed delay wait lag jitter pause overhead cost rtt startup ' +
    'cpu mcpu core millicore cycle instruction memory mem rss heap size byte b [kmgt]i?b joule watt',
);

/** The one rule for every format. Undefined when neither the unit nor the name tells, or they disagree. */
export function inferDirection(name: string, unit: string): MetricInfo['better'] | undefined {
  if (Object.hasOwn(STANDARD_METRICS, name)) return STANDARD_METRICS[name as StandardMetric].better;
  const words = wordsOf(`${name} ${unit}`);
  const isRate = PER_TIME.test(words) || RATE.test(words);
  if (isTimeUnit(unit)) return RATE.test(words) && !COST.test(words) ? undefined : 'lower';
  if (TROUBLE.test(words)) return GAIN.test(words) ? undefined : 'lower';
  // CPU time per second is a use, but bytes per second may be a memory's bandwidth or its growth.
  if (isRate)
    return /\b(?:cpu|mem|memory|rss|heap|latency)\b/.test(words) && !RATE.test(words) ? undefined : 'higher';
  if (GAIN.test(words)) return COST.test(words) ? undefined : 'higher';
  if (/\b(?:free|available|idle|saved)\b/.test(words)) return undefined;
  return COST.test(words) ||
    words.split(' ').some((word) => word.length > 1 && isTimeUnit(word) && word !== 'min')
    ? 'lower'
    : undefined;
}

/** For a file that states none: what the end of the metric's name says. */
export function inferUnit(metric: string): string {
  if (Object.hasOwn(STANDARD_METRICS, metric)) return STANDARD_METRICS[metric as StandardMetric].unit;
  const end = metric.slice(-64);
  const rate =
    /([^_]+)_per_([^_]+)$/.exec(end) ?? /(?:^|_)([kmg]?ops?|req|[kmg]i?b|[kmg]bits?)_(s|sec)$/i.exec(end);
  return rate ? `${rate[1]}/${rate[2]}` : (/_(s|ms|us|ns|bytes|count|ratio)$/.exec(end)?.[1] ?? '');
}

function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z][a-z]{2})/g, '$1 $2')
    .toLowerCase()
    .replaceAll('/', ' per ')
    .replace(/[^a-zµ]+/g, ' ');
}
