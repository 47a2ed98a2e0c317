import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RELEASE } from './observe.js';

/** Lists to which a later release may add. One more finding or comparison would be another answer. */
const GROWING_LISTS = /\.(notices|warnings|settings|factors)$/;

export function expected(name) {
  return JSON.parse(readFileSync(join(RELEASE, 'expected', `${name}.json`), 'utf8'));
}

/** Each released value that is now missing or different, by its path. New keys are no break. */
export function breaks(released, now, path = '') {
  const changed = () => [`${path}: ${JSON.stringify(released)} is now ${JSON.stringify(now)}`];
  if (released === null || typeof released !== 'object') return released === now ? [] : changed();
  if (now === null || typeof now !== 'object' || Array.isArray(released) !== Array.isArray(now))
    return changed();
  if (Array.isArray(released) && GROWING_LISTS.test(path)) {
    const lost = released.filter((item) => !now.some((each) => breaks(item, each).length === 0));
    return lost.map((item) => `${path}: lacks ${JSON.stringify(item)}`);
  }
  if (Array.isArray(released) && released.length !== now.length)
    return [`${path}: ${released.length} items are now ${now.length}`];
  return Object.keys(released).flatMap((key) => breaks(released[key], now[key], `${path}.${key}`));
}
