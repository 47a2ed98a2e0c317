// How surely real runs find a planted change, and how seldom they invent one:
//   npm run bench:power [-- PART...] [-- --repeats N]
import { parseArgs } from 'node:util';
import { extent, median } from 'simple-statistics';
import { hasChanged } from '../src/analysis/verdict.js';
import { STATIC } from './harness/job.js';
import { describe, measure, percent, type Measured } from './power/runs.js';
import { printHeadings, printRow } from './support/side-by-side.js';

const STEPS = 200;
const AGREEMENT_ROUNDS = 8;
const MOST = { startSeconds: 60, falseShare: 0.05, harnessMegabytes: 250, nodeMegabytes: 600 };
const LEAST = { rightShare: 0.9, workShare: 0.5 };

const { values, positionals } = parseArgs({
  options: { repeats: { type: 'string', default: '10' } },
  allowPositionals: true,
});
const repeats = Number(values.repeats);
const fewerRepeats = Math.max(1, Math.round(repeats / 3));
const rows: [measure: string, result: string, isMet: boolean | undefined][] = [];
const all: Measured[] = [];

async function repeat(count: number, name: string, job: string | object): Promise<Measured[]> {
  const runs: Measured[] = [];
  while (runs.length < count) {
    const run = await measure(job);
    const told = run.verdicts.map((row) => `${row.verdict} ${describe(row)} in ${row.n} rounds`);
    console.error(`${name}, ${run.seconds.toFixed(0)} s: ${told.join('; ')}`);
    runs.push(run);
  }
  all.push(...runs);
  return runs;
}

/** A pinned training run, with this share of further steps in the second variant. */
function pinnedJob(more: number, threshold: string, fields: object = {}): object {
  const args = (steps: number) => ({ containers: [{ name: 'main', args: ['--steps', `${steps}`] }] });
  const other = more > 0 ? { pod: args(Math.round(STEPS * (1 + more))) } : {};
  return {
    budget: '60s',
    gate: { threshold },
    kubelet: STATIC.kubelet,
    variants: [{ name: 'a' }, { name: 'b', ...other, ...fields }],
    workloads: [{ name: 'wide-deep', cpus: 1, params: { steps: STEPS } }],
  };
}

function rangeOf(figures: number[], format: (figure: number) => string): string {
  return extent(figures).map(format).join(' to ');
}

const inSeconds = (seconds: number) => `${seconds.toFixed(0)} s`;
const asShare = (share: number) => `${(100 * share).toFixed(0)}%`;

function addShare(name: string, runs: Measured[]): void {
  const share = median(runs.map(({ workShare }) => workShare));
  rows.push([
    `Share of the measuring time in which a workload runs: ${name}`,
    asShare(share),
    share >= LEAST.workShare,
  ]);
}

async function findPlanted(
  more: number,
  threshold: string,
  count: number,
  isGoal: boolean,
): Promise<Measured[]> {
  const name = `${asShare(more)} more work, ${threshold} threshold`;
  const runs = await repeat(count, name, pinnedJob(more, threshold));
  const verdicts = runs.map((run) => run.verdicts[0]!);
  const found = verdicts.filter(
    ({ verdict, change }) => verdict === 'worse' && Math.abs(change! / more - 1) < 1 / 3,
  );
  const sizes = rangeOf(
    verdicts.map(({ change }) => change!),
    percent,
  );
  const times = rangeOf(
    runs.map(({ seconds }) => seconds),
    inSeconds,
  );
  const result = `"worse" within a third of its size in ${found.length} of ${count}: ${sizes}, in ${times}`;
  rows.push([name, result, isGoal ? found.length >= LEAST.rightShare * count : undefined]);
  return runs;
}

async function findSame(name: string, job: object, count: number, isGoal: boolean): Promise<void> {
  const runs = await repeat(count, name, job);
  const verdicts = runs.map((run) => run.verdicts[0]!);
  const same = verdicts.filter(({ verdict }) => verdict === 'same').length;
  const sizes = rangeOf(
    verdicts.map(({ change }) => change!),
    percent,
  );
  rows.push([
    name,
    `"same" in ${same} of ${count}: ${sizes}`,
    isGoal ? same >= LEAST.rightShare * count : undefined,
  ]);
  const wrong = verdicts.filter(hasChanged).length;
  rows.push([`${name}: false "better" or "worse"`, `${wrong} of ${count}`, wrong <= MOST.falseShare * count]);
}

async function agree(name: string, job: object): Promise<void> {
  const verdictBy = async (interleave: string) =>
    (await repeat(1, `${name}, ${interleave}`, { ...job, rounds: AGREEMENT_ROUNDS, interleave }))[0]!
      .verdicts[0]!;
  const [auto, rounds] = [await verdictBy('auto'), await verdictBy('rounds')];
  const overlaps = auto.interval![0] <= rounds.interval![1] && rounds.interval![0] <= auto.interval![1];
  rows.push([
    `\`auto\` against \`rounds\`, ${name}`,
    `${describe(auto)} against ${describe(rounds)}`,
    overlaps,
  ]);
}

const PARTS: Record<string, () => Promise<unknown>> = {
  planted: async () => addShare('pinned', await findPlanted(0.03, '2%', repeats, true)),
  identical: () => findSame('Identical variants, 2% threshold', pinnedJob(0, '2%'), repeats, true),
  async agreement() {
    const variants = [{ name: 'none' }, STATIC];
    await agree('throttled', {
      variants: [{ name: 'none', threads: 2 }, STATIC],
      workloads: [{ name: 'wide-deep', cpus: 1 }],
    });
    await agree('contended', {
      variants,
      scenarios: ['aggressor'],
      workloads: [{ name: 'wide-deep', cpus: 1 }],
    });
  },
  async start() {
    const runs = await repeat(fewerRepeats, 'npm start', 'quick');
    const seconds = runs.map((run) => run.seconds);
    rows.push(['`npm start`: time', rangeOf(seconds, inSeconds), Math.max(...seconds) <= MOST.startSeconds]);
    for (const metric of ['waiting_ratio', 'time_s']) {
      const compared = runs.flatMap(({ comparisons }) => comparisons.filter((row) => row.metric === metric));
      const settled = compared.filter(({ verdict }) => verdict !== 'inconclusive').length;
      rows.push([
        `\`npm start\`: settled \`${metric}\``,
        `${settled} of ${compared.length}`,
        settled === compared.length,
      ]);
    }
    addShare('`npm start`', runs);
  },
  async finer() {
    await findPlanted(0.01, '0.5%', fewerRepeats, false);
    // A setting that changes nothing gives each variant a kubelet of its own, as a real question would.
    const twin = pinnedJob(0, '1%', { kubelet: { maxPods: 111 } });
    await findSame('Twin kubelets, 1% threshold', twin, fewerRepeats, false);
  },
};

const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) throw new Error(`There is no part ${unknown}. Choose among ${Object.keys(PARTS).join(', ')}.`);
for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part]!();
for (const [name, key] of [
  ['the harness', 'harnessMegabytes'],
  ['a node, with its pods', 'nodeMegabytes'],
] as const) {
  const most = Math.max(...all.map((run) => run[key]));
  rows.push([`Peak memory of ${name}`, `${most.toFixed(0)} MB`, most > 0 && most <= MOST[key]]);
}
printHeadings(['Measure', 'Result', 'Goal']);
for (const [name, result, isMet] of rows)
  printRow([name, result, isMet === undefined ? '' : isMet ? 'met' : 'MISSED']);
process.exitCode = rows.some(([, , isMet]) => isMet === false) ? 1 : 0;
