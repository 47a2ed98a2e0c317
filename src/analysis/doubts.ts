import { groupBy } from '../base/group-by.js';
import type { Warning } from '../base/warning.js';
import type { ResultSet } from '../result/format.js';
import type { SettingDifference } from './analysis.js';
import type { Comparison, VariantPair } from './compare.js';
import { distinct, keyOf } from './grouping.js';
import type { Side } from './sides.js';
import { caseName, listOf, plural } from './wording.js';

const START_AND_END_S = 0.15;

/** The trials' own warnings, once for each code and case. */
export function trialNotices(sets: readonly ResultSet[]): Warning[] {
  const trials = sets.flatMap((set) => set.trials);
  const raised = trials.flatMap((trial) => trial.warnings?.map((warning) => ({ ...warning, trial })) ?? []);
  if (raised.length === 0) return [];
  const byCase = groupBy(trials, caseName);
  return [...groupBy(raised, ({ code, trial }) => keyOf(code, caseName(trial))).values()].map((alike) => {
    const { code, message, trial } = alike[0];
    const all = byCase.get(caseName(trial))!;
    const warned = distinct(alike.map((each) => each.trial));
    const [some, every] = [warned, all].map((each) => distinct(each.map(({ variant }) => variant)));
    const under = some!.length < every!.length ? `, all under ${listOf(some!)}` : '';
    const count = `${warned.length} of ${plural(all.length, 'trial')}`;
    return { code, message: `${caseName(trial)}, in ${count}${under}: ${message}` };
  });
}

/** A program that stops by the clock takes the same time however little it gets done. */
export function setTimeNotice(comparisons: readonly Comparison[]): Warning[] {
  const isWholeSeconds = (median: number | null): boolean => median! >= 1 && median! % 1 < START_AND_END_S;
  const suspects = comparisons.filter(
    ({ primary, metric, clearChange, baselineMedian, candidateMedian }) =>
      primary &&
      metric === 'wall_s' &&
      !clearChange &&
      [baselineMedian, candidateMedian].every(isWholeSeconds),
  );
  if (suspects.length === 0) return [];
  const names = listOf(distinct(suspects.map(({ workload }) => workload)));
  const message = `Only the run time of ${names} is compared, and it is a whole number of seconds. If it runs for a set time, that says nothing: give it \`metrics\`.`;
  return [{ code: 'set-time', message }];
}

/** What the variants differ in, without any proof that it acted. */
export function unprovedNotice(sides: readonly Side[], pairs: readonly VariantPair[]): Warning[] {
  const differing = new Set(pairs.flatMap(({ settings }) => settings.flatMap(namesIn)));
  const unproved = sides.flatMap((side) => {
    // A node's file spells out many values that the other kubelets have by default.
    const reported = side.run.fingerprint.variants?.[side.variant]?.kubeletConfig ?? {};
    return side.features
      .filter(({ name, status }) => status === 'configured' && (differing.has(name) || !(name in reported)))
      .map(({ name }) => ({ name, variant: side.name }));
  });
  const names = [...groupBy(unproved, ({ name }) => name)].flatMap(([name, users]) => {
    if (users.length < sides.length) return `${name} under ${listOf(users.map(({ variant }) => variant))}`;
    return differing.has(name) ? name : [];
  });
  return names.length > 0
    ? [{ code: 'not-proved', message: `Configured, not proved: ${listOf(names, '; ')}.` }]
    : [];
}

/** What a variant's features may call the setting that differs. */
function namesIn({ key, before, after }: SettingDifference): string[] {
  if (key !== 'kubeletArgs') return [key, ...key.split('.')];
  const [was = [], is = []] = [before, after].map((list): string[] => list.match(/--(?:\\.|[^"])+/g) ?? []);
  const changed = [...was, ...is].filter((flag) => was.includes(flag) !== is.includes(flag));
  return changed.map((flag) => flag.split('=')[0]!);
}
