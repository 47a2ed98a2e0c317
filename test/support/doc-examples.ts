import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { writeRun, writeTrials } from '../../src/result/writer.js';
import { syntheticSet } from './result-sets.js';

// Stand-ins for the files that the manual's examples expect a reader to have.

const SAMPLES = [1, 1.02, 0.99, 1.01, 0.98, 1.03];
const FILES = {
  '.txt': SAMPLES.map((value) => `BenchmarkEncode-2 1000 ${value * 1000} ns/op\n`).join(''),
  '.csv': `variant,workload,metric,value\n${SAMPLES.map((value) => `a,w,time_s,${value}\n`).join('')}`,
  '.json': JSON.stringify({ results: [{ command: 'true', mean: 1, times: SAMPLES }] }),
};

export function provideFile(path, text = FILES[extname(path)] ?? '') {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export async function provideResultSet(directory, { baseline = 'static', night = 1 } = {}) {
  if (existsSync(join(directory, 'run.json'))) return;
  const startedAt = new Date(Date.UTC(2025, 0, night)).toISOString();
  const { run, trials } = syntheticSet({ variants: { none: 1, [baseline]: 1 }, run: { startedAt } });
  mkdirSync(directory, { recursive: true });
  await writeRun(directory, run);
  await writeTrials(directory, trials);
}

export async function provideHistory(directory) {
  for (let night = 41; night <= 49; night++)
    await provideResultSet(join(directory, `night-${night}`), { night });
}
