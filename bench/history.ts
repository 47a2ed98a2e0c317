// Speed and memory of `history`, `import` and `export`, and how often history errs. Build first, then:
//   npx tsx bench/history.ts [speed|errors]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkHistory } from '../src/analysis/history/check-history.js';
import { renderTrialsCsv } from '../src/report/export/csv.js';
import type { ResultSet } from '../src/result/format.js';
import { syntheticHistory } from '../test/support/histories.js';
import { probed, seededNormal, syntheticSet } from '../test/support/result-sets.js';
import { measureCommand } from './support/measure-command.js';

const WORKLOADS = ['npb-ep', 'npb-is', 'npb-cg', 'npb-mg', 'npb-ft'];
const SIMULATIONS = 1000;
const normal = seededNormal(2024);

function save(directory: string, { run, trials }: ResultSet): string {
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'run.json'), JSON.stringify(run));
  writeFileSync(join(directory, 'trials.jsonl'), trials.map((trial) => JSON.stringify(trial)).join('\n'));
  return directory;
}

/** Each writes its input at a scale of 1 or 10, and returns the command's arguments. */
const CASES: Record<string, (folder: string, scale: number) => string[]> = {
  'history of 1,000 runs of 100 trials': (folder, scale) => {
    for (let night = 0; night < 100 * scale; night++) {
      const variants = { none: 1, static: night % 80 < 40 ? 0.6 : 0.7 };
      save(
        join(folder, `${night}`),
        syntheticSet({ variants, workloads: WORKLOADS, seed: night, trial: probed }),
      );
    }
    return ['history', folder, '--format', 'json'];
  },
  'history of 1,000 runs whose work changes every night': (folder, scale) => {
    for (let night = 0; night < 100 * scale; night++) {
      const set = syntheticSet({ workloads: WORKLOADS, rounds: 1, seed: night, trial: probed });
      for (const workload of set.run.workloads) workload.digest = `${night}`;
      save(join(folder, `${night}`), set);
    }
    return ['history', folder];
  },
  'import of 1,000 runs of one value': (folder, scale) => {
    const rows = Array.from({ length: 100 * scale }, (_, run) => `${run},npb-cg,time_s,${10 + normal()}\n`);
    writeFileSync(join(folder, 'in.csv'), `run,workload,metric,value\n${rows.join('')}`);
    return ['import', join(folder, 'in.csv'), '--out', join(folder, 'out')];
  },
  'import of 100,000 trials of one metric': (folder, scale) => {
    writeFileSync(
      join(folder, 'in.csv'),
      renderTrialsCsv(syntheticSet({ workloads: WORKLOADS, rounds: 1000 * scale })),
    );
    return ['import', join(folder, 'in.csv'), '--out', join(folder, 'out')];
  },
  'CSV export of 100,000 trials of 9 metrics': (folder, scale) => {
    const set = syntheticSet({ workloads: WORKLOADS, rounds: 1000 * scale, trial: probed });
    return ['export', save(folder, set), '--format', 'csv'];
  },
};

function speed() {
  for (const [name, prepare] of Object.entries(CASES)) {
    const [small, large] = [1, 10].map((scale) => {
      const folder = mkdtempSync(join(tmpdir(), 'nodebench-bench-'));
      try {
        return measureCommand(...prepare(folder, scale));
      } finally {
        rmSync(folder, { recursive: true });
      }
    });
    const growth = large.seconds / small.seconds;
    const met = large.seconds < 10 && large.megabytes < 500 && growth <= 12;
    if (!met) process.exitCode = 1;
    const figures = `${large.seconds.toFixed(1)} s, ${large.megabytes.toFixed(0)} MB, ${growth.toFixed(1)}x a tenth of it`;
    console.log(`${met ? 'ok  ' : 'MISS'} ${name}: ${figures} (goals: 10 s, 500 MB, 12x)`);
  }
}

const HISTORIES: Record<string, [nights: number, valueAt: (night: number) => number]> = {
  'flat, 5% log-normal noise': [60, () => Math.exp(0.05 * normal())],
  'flat, skewed noise': [60, () => 1 + 0.03 * normal() ** 2],
  '+6% at night 30, 3% noise': [60, (night) => (night < 30 ? 1 : 1.06) * Math.exp(0.03 * normal())],
  '+1% a night, 2% noise': [21, (night) => 1.01 ** night * Math.exp(0.02 * normal())],
  '+1% a night, 5% noise': [21, (night) => 1.01 ** night * Math.exp(0.05 * normal())],
};

function errors() {
  for (const [name, [nights, valueAt]] of Object.entries(HISTORIES)) {
    let [changed, failed] = [0, 0];
    for (let count = 0; count < SIMULATIONS; count++) {
      const history = syntheticHistory(nights, (night) => ({
        variants: { none: valueAt(night) },
        rounds: 1,
        noise: 0,
      }));
      if (history.series[0].changePoints.length > 0) changed++;
      if (checkHistory(history).outcome === 'regression') failed++;
    }
    const share = (count: number) => `${((100 * count) / SIMULATIONS).toFixed(1)}%`;
    console.log(
      `${name}, ${nights} runs: a change point in ${share(changed)}, --check fails in ${share(failed)}`,
    );
  }
}

if (process.argv[2] !== 'errors') speed();
if (process.argv[2] !== 'speed') errors();
