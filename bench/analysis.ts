// Speed and memory of `compare`, and the error rates of its tests. Build first, then:
//   npx tsx bench/analysis.ts [EXAMPLE_DIR]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { packagePath } from '../src/base/package.js';
import { STANDARD_METRICS } from '../src/result/standard-metrics.js';
import { writeRun, writeTrials } from '../src/result/writer.js';
import { probed, syntheticSet, type SyntheticOptions } from '../test/support/result-sets.js';
import { NOISES, replay, simulate } from '../test/support/simulations.js';

const MAIN = packagePath('dist/cli/main.js');
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const names = (count: number) => Array.from({ length: count }, (_, index) => `workload-${index}`);

/** Ways to be large, each as a function of the number of trials. */
const SHAPES: Record<string, (trials: number) => SyntheticOptions> = {
  'many rounds': (trials) => ({ workloads: names(10), rounds: trials / 20 }),
  'many workloads': (trials) => ({ workloads: names(trials / 100), rounds: 50 }),
  'unpaired, many workloads': (trials) => ({ paired: false, workloads: names(trials / 100), rounds: 50 }),
  'unpaired, one workload': (trials) => ({ paired: false, rounds: trials / 2 }),
};

function timeNode(args: string[]) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed:\n${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stderr };
}

function report(line: string, met: boolean) {
  console.log(`${met ? 'ok  ' : 'MISS'} ${line}`);
  if (!met) process.exitCode = 1;
}

function startUp(example: string) {
  const pairs = Array.from({ length: 11 }, () => [
    timeNode(['-e', '0']),
    timeNode([MAIN, 'compare', example]),
  ]);
  const [bare, compare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].seconds)));
  report(
    `example: ${compare.toFixed(3)} s, ${(compare / bare).toFixed(1)}x node -e 0 (at most 8x)`,
    compare <= 8 * bare,
  );
}

/** Every trial carries all the standard metrics, as a real one does. */
async function compareSynthetic(options: SyntheticOptions) {
  const { run, trials } = syntheticSet({
    ...options,
    trial: (trial, normal) => {
      const seen = probed(trial, normal);
      const filler = Object.keys(STANDARD_METRICS).map((name) => [name, Math.exp(0.1 * normal())]);
      return { ...seen, metrics: { ...Object.fromEntries(filler), ...seen.metrics } };
    },
  });
  const directory = mkdtempSync(join(tmpdir(), 'nodebench-bench-'));
  try {
    await writeRun(directory, run);
    await writeTrials(directory, trials);
    const { seconds, stderr } = timeNode(['--import', REPORT_PEAK, MAIN, 'compare', directory]);
    return { seconds, megabytes: (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6 };
  } finally {
    rmSync(directory, { recursive: true });
  }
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
    report(
      `${name} noise: ${shown.join(', ')}`,
      Math.max(rates.alarms, rates.spreadAlarms) < 0.06 && rates.covered > 0.94,
    );
  }
}

startUp(process.argv[2] ?? packagePath('results/example'));
for (const [shape, optionsFor] of Object.entries(SHAPES)) {
  const small = await compareSynthetic(optionsFor(10_000));
  const { seconds, megabytes } = await compareSynthetic(optionsFor(100_000));
  const growth = seconds / small.seconds;
  report(
    `100,000 trials, ${shape}: ${seconds.toFixed(1)} s (under 10), ${megabytes.toFixed(0)} MB (under 500), ` +
      `${growth.toFixed(1)}x 10,000 trials (at most 12x)`,
    seconds < 10 && megabytes < 500 && growth <= 12,
  );
}
errorRates();
