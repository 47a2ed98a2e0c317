// Speed and memory of `history`, `import` and `export`, and how often history errs:
//   npm run bench:history [speed|errors]
//   npm run bench:history tcpd FOLDER, with a checkout of the Turing Change Point Dataset
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkHistory } from '../src/analysis/history/check-history.js';
import { renderTrialsCsv } from '../src/report/export/csv.js';
import { syntheticHistory } from '../test/support/histories.js';
import { probed, seededNormal, syntheticSet } from '../test/support/result-sets.js';
import { scoreTcpd } from './support/tcpd.js';
import { reportScaling, saveSet, withEveryMetric, type Prepare } from './support/scaling.js';

const WORKLOADS = ['npb-ep', 'npb-is', 'npb-cg', 'npb-mg', 'npb-ft'];
const SIMULATIONS = 1000;
const normal = seededNormal(2024);

function importOf(folder: string, csv: string): string[] {
  writeFileSync(join(folder, 'in.csv'), csv);
  return ['import', join(folder, 'in.csv'), '--out', join(folder, 'out')];
}

const CASES: Record<string, Prepare> = {
  'history of 1,000 runs of 100 trials': (folder, scale) => {
    for (let night = 0; night < 100 * scale; night++) {
      const variants = { none: 1, static: night % 80 < 40 ? 0.6 : 0.7 };
      saveSet(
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
      saveSet(join(folder, `${night}`), set);
    }
    return ['history', folder];
  },
  'import of 1,000 runs of one value': (folder, scale) => {
    const rows = Array.from({ length: 100 * scale }, (_, run) => `${run},npb-cg,time_s,${10 + normal()}\n`);
    return importOf(folder, `run,workload,metric,value\n${rows.join('')}`);
  },
  'import of 100,000 trials of one metric': (folder, scale) =>
    importOf(folder, renderTrialsCsv(syntheticSet({ workloads: WORKLOADS, rounds: 1000 * scale }))),
  'import of 100,000 trials of 21 metrics': (folder, scale) =>
    importOf(
      folder,
      renderTrialsCsv(syntheticSet({ workloads: WORKLOADS, rounds: 1000 * scale, trial: withEveryMetric })),
    ),
  'CSV export of 100,000 trials of 9 metrics': (folder, scale) => {
    const set = syntheticSet({ workloads: WORKLOADS, rounds: 1000 * scale, trial: probed });
    return ['export', saveSet(folder, set), '--format', 'csv'];
  },
};

let memory = 0;
const HISTORIES: Record<string, [nights: number, valueAt: (night: number) => number]> = {
  'flat, 5% log-normal noise': [60, () => Math.exp(0.05 * normal())],
  'flat, skewed noise': [60, () => 1 + 0.03 * normal() ** 2],
  'flat, 3% noise with a correlation of 0.7': [90, () => Math.exp((memory = 0.7 * memory + 0.02 * normal()))],
  '+0.3% a night, 1% noise': [90, (night) => 1.003 ** night * Math.exp(0.01 * normal())],
  '+6% at night 30, 3% noise': [60, (night) => (night < 30 ? 1 : 1.06) * Math.exp(0.03 * normal())],
  '+1% a night, 2% noise': [21, (night) => 1.01 ** night * Math.exp(0.02 * normal())],
  '+1% a night, 5% noise': [21, (night) => 1.01 ** night * Math.exp(0.05 * normal())],
};

function errors() {
  for (const [name, [nights, valueAt]] of Object.entries(HISTORIES)) {
    let [changed, drifted, failed] = [0, 0, 0];
    for (let count = 0; count < SIMULATIONS; count++) {
      const history = syntheticHistory(nights, (night) => ({
        variants: { none: valueAt(night) },
        rounds: 1,
        noise: 0,
      }));
      if (history.series[0].changePoints.length > 0) changed++;
      if (history.series[0].drifts.length > 0) drifted++;
      if (checkHistory(history).outcome === 'regression') failed++;
    }
    const share = (count: number) => `${((100 * count) / SIMULATIONS).toFixed(1)}%`;
    console.log(
      `${name}, ${nights} runs: a change point in ${share(changed)}, a drift in ${share(drifted)}, --check fails in ${share(failed)}`,
    );
  }
}

const [part, folder] = process.argv.slice(2);
if (!part || part === 'speed')
  for (const [name, prepare] of Object.entries(CASES)) reportScaling(name, prepare);
if (!part || part === 'errors') errors();
if (part === 'tcpd') scoreTcpd(folder);
