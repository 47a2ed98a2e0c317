import { groupBy } from '../base/group-by.js';

/** One key from several names, whatever printable characters they hold. */
export function keyOf(...parts: (string | number | boolean | null | undefined)[]): string {
  return parts.map(String).join('\0');
}

/** One example of each kind of item with how often it occurs, the commonest first. */
export function tally<Item>(items: Iterable<Item>, kindOf: (item: Item) => string): [Item, number][] {
  return [...groupBy(items, kindOf).values()]
    .map((group): [Item, number] => [group[0], group.length])
    .sort((a, b) => b[1] - a[1]);
}

export function distinct<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}
