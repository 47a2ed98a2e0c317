/** What comparing a kubelet with a good one showed. */
export type Judgement = 'good' | 'bad' | 'unknown';

export interface Search<Item> {
  /** In order. The first is taken to be good. */
  items: readonly Item[];
  canCompare: (good: Item, tested: Item) => boolean;
  judge: (good: Item, tested: Item) => Promise<Judgement>;
}

export interface SearchResult<Item> {
  /** `ambiguous`: one of the suspects is the first bad one. `unknown`: one of them may be. */
  outcome: 'found' | 'ambiguous' | 'none' | 'unknown';
  lastGood: Item;
  suspects: Item[];
}

/**
 * Finds the first bad item, assuming that those after it are bad too. Items are compared with the first for as long
 * as they can be, since steps too small to show between neighbours add up.
 */
export async function findFirstBad<Item>({
  items,
  canCompare,
  judge,
}: Search<Item>): Promise<SearchResult<Item>> {
  const unknown = new Set<number>();
  let reference = 0;
  let good = 0;
  let bad: number | undefined;
  for (;;) {
    const open = [...items.keys()].filter(
      (index) =>
        index > good &&
        index < (bad ?? items.length) &&
        !unknown.has(index) &&
        canCompare(items[reference]!, items[index]!),
    );
    // Until something is known to be bad, the farthest item clears the most.
    const next = bad === undefined ? open.at(-1) : open[Math.floor((open.length - 1) / 2)];
    if (next === undefined) {
      if (bad !== undefined || reference === good) break;
      reference = good;
      continue;
    }
    const judgement = await judge(items[reference]!, items[next]!);
    if (judgement === 'good') good = next;
    else if (judgement === 'bad') bad = next;
    else unknown.add(next);
  }
  const lastGood = items[good]!;
  const suspects = items.slice(good + 1, bad === undefined ? undefined : bad + 1);
  if (bad === undefined) return { outcome: suspects.length === 0 ? 'none' : 'unknown', lastGood, suspects };
  return { outcome: suspects.length === 1 ? 'found' : 'ambiguous', lastGood, suspects };
}
