import type { MetricInfo } from '../format.js';
import { STANDARD_METRICS, type StandardMetric } from '../standard-metrics.js';
import { isTimeUnit } from '../units.js';

const anyWord = (words: string): RegExp =>
  new RegExp(String.raw`\b(?:${words.replaceAll(' ', '|')})(?:e?s)?\b`);

const PER_TIME = /\bper (?:[nuµm]?s|secs?|second|min|minute|h|hour)\b/;
const THROUGHPUTS = 'throughput goodput bandwidth bw';
const THROUGHPUT = anyWord(THROUGHPUTS);
const RATE = anyWord(`[qrtf]ps iops [kmgt]?i?bps [kmgt]?flops [kmg]?pps mips ${THROUGHPUTS}`);
const GAIN = anyWord('speed speedup accuracy efficiency availability hit success ipc');
/** Unwanted at any rate, so that even `errors/s` is better low. */
const TROUBLE = anyWord(
  'err error fail failed failure drop dropped lost loss miss missed (?:page)?fault (?:maj|min)flt retry retries ' +
    'retransmit retransmission timeout restart eviction evicted throttle throttled throttling switch n?v?cswch ' +
    'migration preemption interrupt wakeup alloc allocation gc stall conflict collision deadlock oom xx ' +
    'reject rejected rejection refused denied exception abort aborted crash panic',
);
const COST = anyWord(
  'time latency latencies duration elapsed delay wait lag jitter pause overhead cost rtt startup ' +
    'cpu mcpu core millicore cycle instruction memory mem rss heap size byte b [kmgt]i?b joule watt',
);
/** CPU time per second is a use, but bytes per second may be a memory's bandwidth or its growth. */
const USE = anyWord('cpu mem memory rss heap latency wait slow cost usd dollar joule cycle');
/** Amounts that look like a cost, and of which more may well be better. */
const SPARE_OR_DONE = anyWord('free available idle saved processed transferred served');
const WELCOME_TIME = anyWord('uptime mtbf saved idle(?!.*latency)');
/** What a benchmark counts as its work. */
const WORK =
  '(?:op|req|request|querie|transaction|txn|token|image|sample|frame|event|msg|message|packet|row|record|item|iter|iteration)s';
const HOLDS_WORK = anyWord(WORK);
/** `tokens_s` is a rate, but `pull_images_s` may be a time. */
const WORK_THEN_SECOND = new RegExp(`(?:^|_)${WORK}_(?:s|sec)$`, 'i');
const SHORT_RATE = new RegExp(
  `(?:(?:^|_)([kmg]?ops?|req|[kmg]i?b|[kmg]?bits|[kmg]bit|bytes)|^(${WORK}))_(s|sec)$`,
  'i',
);
/** A resource that is divided by is no cost: more work for each cycle is better. */
const PER_RESOURCE = /\bper (?:cycle|watt|joule|core|v?cpu|gpu|dollar)(?: (?:s|sec|second|hour))?\b/g;

/** The one rule for every format. Undefined when neither the unit nor the name tells, or they disagree. */
export function inferDirection(name: string, unit: string): MetricInfo['better'] | undefined {
  if (Object.hasOwn(STANDARD_METRICS, name)) return STANDARD_METRICS[name as StandardMetric].better;
  const all = wordsOf(`${name} ${unit}`);
  const words = all.replace(PER_RESOURCE, '');
  if (isTimeUnit(unit))
    return WELCOME_TIME.test(words) || (RATE.test(words) && !COST.test(words)) ? undefined : 'lower';
  if (TROUBLE.test(words)) return GAIN.test(words) || THROUGHPUT.test(words) ? undefined : 'lower';
  if (RATE.test(words)) return 'higher';
  if (PER_TIME.test(words)) return USE.test(words) ? undefined : 'higher';
  if (/\b(?:instructions?|insns?|bytes?|b) per cycle\b/.test(all)) return 'higher';
  if (GAIN.test(words)) return COST.test(words) ? undefined : 'higher';
  if (SPARE_OR_DONE.test(words)) return undefined;
  if (COST.test(words)) return 'lower';
  if (WORK_THEN_SECOND.test(name) || WELCOME_TIME.test(words)) return undefined;
  if (words.split(' ').some((word) => word.length > 1 && isTimeUnit(word) && word !== 'min')) return 'lower';
  return words !== all && HOLDS_WORK.test(words) ? 'higher' : undefined;
}

/** For a file that states none: what the end of the metric's name says. */
export function inferUnit(metric: string): string {
  if (Object.hasOwn(STANDARD_METRICS, metric)) return STANDARD_METRICS[metric as StandardMetric].unit;
  const end = metric.slice(-64);
  const quotient = /[^_]+(?:_per_(?:(?:v?cpu|core|gpu)_(?=s$|sec|hour))?[^_]+)+$/.exec(end)?.[0];
  if (quotient) return quotient.replaceAll('_per_', '/').replaceAll('_', '-');
  const rate = SHORT_RATE.exec(end);
  if (rate) return `${rate[1] ?? rate[2]}/${rate[3]}`;
  if (WORK_THEN_SECOND.test(end) && !COST.test(wordsOf(metric))) return '';
  return /_(s|ms|us|ns|bytes|count|ratio)$/.exec(end)?.[1] ?? '';
}

function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z][a-z]{2})/g, '$1 $2')
    .toLowerCase()
    .replaceAll('/', ' per ')
    .replace(/[^a-zµ]+/g, ' ');
}
