const TIME = /^(?:[nuµμm]?s(?:ecs?)?|(?:nano|micro|milli)?seconds?|min(?:ute)?s?|h|hours?)$/i;
const DIFFERENCE = /offset|delta|diff|drift|skew|change|overhead|slack/i;

/** Whether a unit is a time, or a time per something, like `ns/op`. */
export function isTimeUnit(unit: string): boolean {
  return TIME.test(unit.split('/')[0]!.trim());
}

/** Whether a unit is something per time, like `MB/s`. */
export function isRateUnit(unit: string): boolean {
  return unit.includes('/') && TIME.test(unit.split('/').at(-1)!.trim());
}

/** A negative time comes from a clock that stepped or from an error code, unless it is a difference of two. */
export function cannotBeNegative(metric: string, unit: string): boolean {
  return isTimeUnit(unit) && !DIFFERENCE.test(metric);
}
