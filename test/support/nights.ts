import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { folderWith } from './folder.js';
import { syntheticSet, type SyntheticOptions } from './result-sets.js';

const DAY_MS = 86_400_000;

/** Saves made-up nights, a day apart and the last one now, as results/night-N in a new folder. Returns results/. */
export function savedNights(
  length: number,
  night: (index: number) => SyntheticOptions = () => ({}),
  folder = folderWith(),
) {
  const root = join(folder, 'results');
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (let index = 0; index < length; index++) {
    const { run, trials } = syntheticSet({ seed: index + 1, rounds: 4, ...night(index) });
    const startedAt = new Date(Date.now() - (length - 1 - index) * DAY_MS).toISOString();
    write(`night-${index}/run.json`, JSON.stringify({ startedAt, ...run }));
    write(`night-${index}/trials.jsonl`, trials.map((trial) => `${JSON.stringify(trial)}\n`).join(''));
    for (const { log } of trials) if (log) write(`night-${index}/${log}`, `night-${index} wrote ${log}\n`);
  }
  return root;
}
