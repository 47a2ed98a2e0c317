// Step time of wide-deep beside the same model in PyTorch: npm run bench:training -- PYTHON
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { median } from 'simple-statistics';
import { z } from 'zod';
import { builtBinary } from '../test/support/workloads.js';

const ROUNDS = 5;
const THREAD_COUNTS = [1, 2];
const MOST_RATIO = 1.25;
const MOST_LOSS_DIFFERENCE = 0.005;
const SCRIPT = fileURLToPath(new URL('../workloads/pytorch-wide-deep/train.py', import.meta.url));

const resultSchema = z.object({ step_p50_ms: z.number(), loss: z.number() });
type Result = z.infer<typeof resultSchema>;
type Round = { ours: Result; torch: Result };

async function train(program: string, args: string[], threads: number): Promise<Result> {
  const count = String(threads);
  const env = {
    OMP_NUM_THREADS: count,
    MKL_NUM_THREADS: count,
    OPENBLAS_NUM_THREADS: count,
    // Left set, these would hold PyTorch's BLAS to an older, slower kernel.
    OPENBLAS_CORETYPE: undefined,
    OPENBLAS_L2_SIZE: undefined,
  };
  return resultSchema.parse(JSON.parse((await execa(program, args, { env })).stdout));
}

/** The two take turns to go first, so that drift of the machine favours neither. */
async function measure(binary: string, python: string, threads: number): Promise<Round[]> {
  const rounds: Round[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const ours = (): Promise<Result> => train(binary, [], threads);
    const torch = (): Promise<Result> => train(python, [SCRIPT], threads);
    rounds.push(
      round % 2 ? { torch: await torch(), ours: await ours() } : { ours: await ours(), torch: await torch() },
    );
  }
  return rounds;
}

const python = process.argv[2];
if (!python) {
  console.error('Name a Python that has PyTorch: npm run bench:training -- PYTHON');
  process.exit(2);
}

const binary = await builtBinary('wide-deep');
console.log(`${cpus()[0]?.model}; median step time, median of ${ROUNDS} rounds\n`);
console.log('| Threads | wide-deep | PyTorch | Ratio (range) | Loss difference |\n|---|---|---|---|---|');
for (const threads of THREAD_COUNTS) {
  const rounds = await measure(binary, python, threads);
  const ratios = rounds.map(({ ours, torch }) => ours.step_p50_ms / torch.step_p50_ms);
  const lossDifference = Math.max(...rounds.map(({ ours, torch }) => Math.abs(ours.loss - torch.loss)));
  const cells = [
    threads,
    `${median(rounds.map(({ ours }) => ours.step_p50_ms)).toFixed(2)} ms`,
    `${median(rounds.map(({ torch }) => torch.step_p50_ms)).toFixed(2)} ms`,
    `${median(ratios).toFixed(2)} (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)})`,
    lossDifference.toExponential(0),
  ];
  console.log(`| ${cells.join(' | ')} |`);
  if (median(ratios) > MOST_RATIO || lossDifference > MOST_LOSS_DIFFERENCE) {
    console.error(`The ratio must be at most ${MOST_RATIO}, and the losses within ${MOST_LOSS_DIFFERENCE}.`);
    process.exitCode = 1;
  }
}
