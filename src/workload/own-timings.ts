import type { OutputRules } from '../job/output-rules.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import { isRateUnit, isTimeUnit } from '../result/units.js';

/** A program's own metrics that hold frozen time which cannot be taken out. Without `timed`, any of them might. */
export function metricsLostInSlices({ metrics, timed }: OutputRules): string[] {
  return Object.entries(metrics)
    .filter(([name, { unit }]) => !timed || (!timed.includes(name) && (isTimeUnit(unit) || isRateUnit(unit))))
    .map(([name]) => name);
}

/** A `timed` metric's value, had the program run without a break. `share` is the part of its time that it did run. */
export function withoutBreaks(value: number, unit: string, share: number): number {
  return isTimeUnit(unit) ? value * share : value / share;
}

export function refuseUntimable(
  { metrics, timed = [] }: OutputRules,
  { file, path }: { file: YamlFile; path: KeyPath },
): void {
  timed.forEach((name, index) => {
    const unit = Object.hasOwn(metrics, name) ? metrics[name]!.unit : '';
    if (isTimeUnit(unit) || isRateUnit(unit)) return;
    throw file.errorAt(
      [...path, 'timed', index],
      `${name} is not a time or a rate among its metrics.`,
      'List only those with a unit such as s, ms or ops/s.',
    );
  });
}
