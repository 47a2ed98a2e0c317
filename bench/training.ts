// Step time of wide-deep beside the same model in PyTorch: npm run bench:training -- PYTHON
import { cpus } from 'node:os';
import { execa } from 'execa';
import { median } from 'simple-statistics';
import { z } from 'zod';
import { packagePath } from '../src/base/package.js';
import { builtBinary } from '../test/support/workloads.js';
import { printHeadings, printRow, rangeOf, takeTurns } from './support/side-by-side.js';

const ROUNDS = 5;
const THREAD_COUNTS = [1, 2];
const MOST_RATIO = 1.25;
const MOST_LOSS_DIFFERENCE = 0.005;
const SCRIPT = packagePath('workloads/pytorch-wide-deep/train.py');

const resultSchema = z.object({ step_p50_ms: z.number(), loss: z.number() });
type Result = z.infer<typeof resultSchema>;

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

const python = process.argv[2];
if (!python) {
  console.error('Name a Python that has PyTorch: npm run bench:training -- PYTHON');
  process.exit(2);
}

const binary = await builtBinary('wide-deep');
console.log(`${cpus()[0]?.model}; median step time, median of ${ROUNDS} rounds\n`);
printHeadings(['Threads', 'wide-deep', 'PyTorch', 'Ratio (range)', 'Loss difference']);
for (const threads of THREAD_COUNTS) {
  const rounds = await takeTurns(
    ROUNDS,
    () => train(binary, [], threads),
    () => train(python, [SCRIPT], threads),
  );
  const ratios = rounds.map(({ own, peer }) => own.step_p50_ms / peer.step_p50_ms);
  const lossDifference = Math.max(...rounds.map(({ own, peer }) => Math.abs(own.loss - peer.loss)));
  printRow([
    threads,
    `${median(rounds.map(({ own }) => own.step_p50_ms)).toFixed(2)} ms`,
    `${median(rounds.map(({ peer }) => peer.step_p50_ms)).toFixed(2)} ms`,
    `${median(ratios).toFixed(2)} (${rangeOf(ratios)})`,
    lossDifference.toExponential(0),
  ]);
  if (median(ratios) > MOST_RATIO || lossDifference > MOST_LOSS_DIFFERENCE) {
    console.error(`The ratio must be at most ${MOST_RATIO}, and the losses within ${MOST_LOSS_DIFFERENCE}.`);
    process.exitCode = 1;
  }
}
