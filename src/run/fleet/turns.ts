import { THIS_MACHINE } from '../../provider/identity.js';

export interface Occupant {
  machines: readonly string[];
}

/**
 * Starts each item as soon as it may run, earlier ones first. One that measures on this machine runs alone:
 * the others' builds and uploads would disturb its trials, and it confines the whole process to its reserved CPUs.
 * `work` must not reject.
 */
export async function takeTurns<Item extends Occupant>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const waiting = new Set(items);
  const running = new Map<Item, Promise<unknown>>();
  while (waiting.size > 0 || running.size > 0) {
    for (const item of waiting) {
      if (running.size >= limit || [...running.keys()].some((other) => collide(item, other))) continue;
      waiting.delete(item);
      running.set(
        item,
        work(item).finally(() => running.delete(item)),
      );
    }
    await Promise.race(running.values());
  }
}

function collide(a: Occupant, b: Occupant): boolean {
  return (
    [...a.machines, ...b.machines].includes(THIS_MACHINE) ||
    a.machines.some((machine) => b.machines.includes(machine))
  );
}
