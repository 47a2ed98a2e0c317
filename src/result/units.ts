const TIME = /^(?:[nuµμm]?s(?:ecs?)?|(?:nano|micro|milli)?seconds?|min(?:ute)?s?|h|hours?)$/i;

/** Whether a unit is a time, or a time per something, like `ns/op`. Neither can be negative. */
export function isTimeUnit(unit: string): boolean {
  return TIME.test(unit.split('/')[0]!.trim());
}
