// Speed and memory of `compare`, and the error rates of its tests: npm run bench:analysis
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { median } from 'simple-statistics';
import { packagePath } from '../src/base/package.js';
import { syntheticSet, type SyntheticOptions } from '../test/support/result-sets.js';
import { NOISES, replay, simulate, simulateBudget } from '../test/support/simulations.js';
import { reportGoal, reportScaling, saveSet, withEveryMetric, workloadNames } from './support/scaling.js';

/** Ways to be large, each as a function of the number of trials. */
const SHAPES: Record<string, (trials: number) => SyntheticOptions> = {
  'many rounds': (trials) => ({ workloads: workloadNames(10), rounds: trials / 20 }),
  'many workloads': (trials) => ({ workloads: workloadNames(trials / 100), rounds: 50 }),
  'unpaired, many workloads': (trials) => ({
    paired: false,
    workloads: workloadNames(trials / 100),
    rounds: 50,
  }),
  'unpaired, one workload': (trials) => ({ paired: false, rounds: trials / 2 }),
};

function startUp() {
  const commands = [
    ['-e', '0'],
    [packagePath('dist/cli/main.js'), 'compare', packagePath('results/example')],
  ];
  const pairs = Array.from({ length: 11 }, () =>
    commands.map((args) => execaSync(process.execPath, args).durationMs),
  );
  const [bare, compare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  reportGoal(
    `example: ${compare.toFixed(0)} ms, ${(compare / bare).toFixed(1)}x node -e 0 (goal: 8x)`,
    compare <= 8 * bare,
  );
}

function errorRates() {
  const machines = Object.entries(NOISES).map(([name, make]) => [name, make(1)] as const);
  if (process.env.NODEBENCH_TEST_DATA) {
    const text = readFileSync(join(process.env.NODEBENCH_TEST_DATA, 'noise.txt'), 'utf8');
    machines.push(['recorded', replay(text.trim().split('\n').map(Number))]);
  }
  for (const [name, nextTime] of machines) {
    const rates = simulate(nextTime, { experiments: 20_000 });
    const shown = Object.entries(rates).map(([rate, share]) => `${rate} ${(share * 100).toFixed(1)}%`);
    reportGoal(
      `${name} noise: ${shown.join(', ')}`,
      Math.max(rates.alarms, rates.spreadAlarms) < 0.06 && rates.covered > 0.94,
    );
    const { alarms, covered } = simulateBudget(nextTime, { experiments: 20_000 });
    reportGoal(
      `${name} noise, over a budget's looks: alarms ${(alarms * 100).toFixed(1)}%, covered ${(covered * 100).toFixed(1)}%`,
      alarms <= 0.05,
    );
  }
}

startUp();
for (const [shape, optionsFor] of Object.entries(SHAPES)) {
  reportScaling(`100,000 trials, ${shape}`, (folder, scale) => [
    'compare',
    saveSet(folder, syntheticSet({ ...optionsFor(10_000 * scale), trial: withEveryMetric })),
  ]);
}
errorRates();
