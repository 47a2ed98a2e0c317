import { gzipSync } from 'node:zlib';
import { Profile, StringTable } from 'pprof-format';
import { folderWith } from './folder.js';
import { syntheticSet, type SyntheticOptions } from './result-sets.js';

const PERIOD_NS = 1e7;

/** A gzipped CPU profile, from the samples of each stack. A stack is written `outer;inner`. */
export function pprofOf(samples: Record<string, number>, seconds = 5, type = 'cpu') {
  const stringTable = new StringTable();
  const names = [...new Set(Object.keys(samples).flatMap((stack) => stack.split(';')))];
  const cpu = { type: stringTable.dedup(type), unit: stringTable.dedup('nanoseconds') };
  const profile = new Profile({
    stringTable,
    sampleType: [{ type: stringTable.dedup('samples'), unit: stringTable.dedup('count') }, cpu],
    periodType: cpu,
    period: PERIOD_NS,
    durationNanos: seconds * 1e9,
    function: names.map((name, index) => ({ id: index + 1, name: stringTable.dedup(name) })),
    location: names.map((_, index) => ({ id: index + 1, line: [{ functionId: index + 1 }] })),
    sample: Object.entries(samples)
      .filter(([, count]) => count > 0)
      .map(([stack, count]) => ({
        locationId: stack
          .split(';')
          .map((name) => names.indexOf(name) + 1)
          .reverse(),
        value: [count, count * PERIOD_NS],
      })),
  });
  return gzipSync(profile.encode());
}

/** A made-up run of `none` against `static`, whose trials have the kubelet's profile that `profileOf` gives. */
export function profiledSet(profileOf, options: SyntheticOptions = {}) {
  const set = syntheticSet({ rounds: 6, ...options });
  const files = {};
  for (const [index, trial] of set.trials.entries()) {
    const path = `logs/${index}.kubelet.pprof`;
    files[path] = profileOf(trial);
    trial.profiles = { kubelet: path, containerd: 'logs/idle.pprof' };
  }
  return { ...set, directory: folderWith({ ...files, 'logs/idle.pprof': pprofOf({}) }) };
}
