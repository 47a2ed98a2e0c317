import { groupBy } from '../base/group-by.js';
import type { Warning } from '../base/warning.js';
import type { ResultSet } from '../result/format.js';
import type { SettingDifference } from './analysis.js';
import type { VariantPair } from './compare.js';
import { distinct, keyOf } from './grouping.js';
import type { Side } from './sides.js';
import { caseName, listOf, plural } from './wording.js';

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
