import { distinct } from '../../../analysis/grouping.js';
import { groupBy } from '../../../base/group-by.js';
import { plain } from '../../blocks.js';

// Of what comes before the first difference, this much is kept to show where it is.
const CONTEXT = 3;

/** Cuts out the middle: names that share a beginning often differ at the end. */
export function shorten(text: string, longest: number): string {
  const characters = Array.from(plain(text));
  if (characters.length <= longest) return characters.join('');
  const half = Math.floor((longest - 1) / 2);
  return `${characters.slice(0, half).join('')}…${characters.slice(-half).join('')}`;
}

/** Shortens each, so that names that differ still do. */
export function shortenApart(names: readonly string[], longest: number): string[] {
  const shown = new Map<string, string>();
  for (const [short, alike] of groupBy(distinct(names), (name) => shorten(name, longest)))
    for (const name of alike)
      shown.set(name, alike.length > 1 ? fromDifference(name, alike, longest) : short);
  // Names can differ in more places than there is room for.
  for (const [short, alike] of groupBy([...shown.keys()], (name) => shown.get(name)!))
    for (const [index, name] of alike.length > 1 ? alike.entries() : [])
      shown.set(name, `${shorten(short, longest - 4)} #${index + 1}`);
  return names.map((name) => shown.get(name)!);
}

function fromDifference(name: string, alike: readonly string[], longest: number): string {
  const [own, ...others] = [name, ...alike].map((each) => Array.from(plain(each)));
  const first = own!.findIndex((character, at) => others.some((other) => other[at] !== character));
  const rest = own!.slice(Math.max(0, (first < 0 ? own!.length : first) - CONTEXT));
  return `…${rest.slice(0, longest - 2).join('')}${rest.length > longest - 2 ? '…' : ''}`;
}
