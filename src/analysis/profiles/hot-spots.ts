import type { ProfileContrast } from './contrasts.js';
import { riseOf, type FunctionTime } from './growth.js';
import { stackTimes, type StackTime } from './stacks.js';

const MOST_HOT_SPOTS = 3;
// Shares of the largest rise.
const NEARLY_ALL = 0.75;
const MUCH = 0.5;
const WORTH_NAMING = 0.2;

interface Place {
  name: string;
  rise: number;
  depth: number;
}

/**
 * The few of `grown` that say where the time went. Every caller of a function grows with it, so the largest rises
 * are mostly one chain of wrappers. This picks one function from each chain.
 */
export function hotSpots(contrast: ProfileContrast, grown: readonly FunctionTime[]): string[] {
  const names = new Set(grown.map(({ name }) => name));
  const spots: string[] = [];
  let stacks = stackTimes(contrast);
  while (spots.length < MOST_HOT_SPOTS && grown[0]) {
    const places = placesIn(stacks, names);
    if (!places[0] || places[0].rise < WORTH_NAMING * riseOf(grown[0])) break;
    const { name } = mostTelling(places);
    spots.push(name);
    stacks = stacks.filter(({ frames }) => !frames.includes(name));
  }
  return spots;
}

/** The innermost of the daemon's own code. Where the work is Go's, such as collecting garbage, the outermost. */
function mostTelling(places: readonly Place[]): Place {
  const own = places.filter(({ name, rise }) => !isStandardLibrary(name) && rise >= MUCH * places[0]!.rise);
  const pool = own.length > 0 ? own : places;
  const chain = pool.filter(({ rise }) => rise >= NEARLY_ALL * pool[0]!.rise);
  return chain.sort((a, b) => (own.length > 0 ? b.depth - a.depth : a.depth - b.depth))[0]!;
}

/** The largest rise first. */
function placesIn(stacks: readonly StackTime[], names: ReadonlySet<string>): Place[] {
  const sums = new Map<string, { rise: number; seconds: number; depthSeconds: number }>();
  for (const { frames, baseline_s, candidate_s } of stacks) {
    for (const [depth, name] of frames.entries()) {
      if (!names.has(name) || frames.indexOf(name) < depth) continue;
      const sum = sums.get(name) ?? { rise: 0, seconds: 0, depthSeconds: 0 };
      sum.rise += candidate_s - baseline_s;
      sum.seconds += candidate_s;
      sum.depthSeconds += candidate_s * depth;
      sums.set(name, sum);
    }
  }
  return Array.from(sums, ([name, { rise, seconds, depthSeconds }]) => ({
    name,
    rise,
    depth: depthSeconds / seconds,
  })).sort((a, b) => b.rise - a.rise);
}

/** Other packages' paths start with a domain. */
function isStandardLibrary(name: string): boolean {
  return !/^(main\.|[\w-]+(\.[\w-]+)+\/)/.test(name);
}

/** Without its package's path, as Go programmers say it: `cm.(*containerManagerImpl).Start`. */
export function shortName(name: string): string {
  return name.replace(/\[.*\]/, '[…]').replace(/^.*\/(?!v\d+\.)/, '');
}
