import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { builtBinary } from '../support/workloads.js';
import {
  BUILD_TIMEOUT_MS,
  buildDriver,
  definitionOf,
  run,
  scratchFolder,
  sourcesOf,
  WORKLOADS,
} from './programs.js';

const scratch = scratchFolder();
const timeout = BUILD_TIMEOUT_MS;

describe.each([
  { name: 'wide-deep', steps: 20, batch: 128, tensors: 10 },
  { name: 'convnet', steps: 30, batch: 16, tensors: 12 },
])('$name', { timeout }, ({ name, steps, batch, tensors }) => {
  const shortest = ['--steps', steps, '--batch', batch];
  let binary, gradientCheck, broken;

  beforeAll(async () => {
    binary = await builtBinary(name);
    const sources = sourcesOf(name);
    gradientCheck = await buildDriver(`${name}-gradients`, scratch, {
      sources,
      flags: ['-O2', '-include', 'in-double.h'],
      wrap: 'main',
    });
    broken = await buildDriver('broken-adam', scratch, {
      sources,
      flags: definitionOf(name).build.flags,
      wrap: 'adam_update',
    });
  }, timeout);

  test('the shortest run passes and reports every metric of its definition', async () => {
    const { result, exitCode } = await run(binary, shortest);
    expect(exitCode).toBe(0);
    expect(result).toMatchObject({
      verified: true,
      data: 'synthetic',
      threads: 1,
      vector: expect.any(String),
    });
    for (const [metric, { optional }] of Object.entries(definitionOf(name).metrics)) {
      expect(result[metric] > 0, metric).toBe(!optional);
    }
    expect(result.samples_per_s * result.time_s).toBeCloseTo(steps * batch, 3);
    expect(result.step_p99_ms).toBeGreaterThanOrEqual(result.step_p50_ms);
  });

  test('the loss is the same on any number of threads', async () => {
    const { loss } = (await run(binary, shortest)).result;
    for (const threads of [2, 7, 36]) {
      expect((await run(binary, shortest, { threads })).result).toMatchObject({ threads, loss });
    }
  });

  test('the gradients of every tensor match central differences', async () => {
    const { lines } = await run(gradientCheck);
    expect(lines).toHaveLength(tensors);
    for (const { tensor, error } of lines) expect(error, tensor).toBeLessThan(1e-4);
  });

  test.each([
    ['only the last layer learns', 'frozen'],
    ['updates go uphill', 'uphill'],
    ['a gradient is not a number', 'nan'],
  ])('the check fails when %s', async (_, fault) => {
    const { result, exitCode } = await run(broken, [], { fault });
    expect(exitCode).toBe(1);
    expect(result).toMatchObject({ verified: false, reason: expect.stringContaining('expected range') });
  });

  test('a run too short to check is refused', async () => {
    expect(await run(binary, ['--steps', steps - 1])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`from ${steps} to`),
    });
  });
});

test('matrix products are exact for every vector width, layout and thread count', { timeout }, async () => {
  const check = await buildDriver('gemm-check', scratch);
  for (const threads of [1, 2, 6, 13]) {
    expect((await run(check, [], { threads })).result).toEqual({ products: 24, mistakes: 0 });
  }
});

test('PyTorch trains the wide-deep model to the same loss', { timeout }, async (context) => {
  const python = process.env.NODEBENCH_TEST_PYTHON;
  if (!python) context.skip('set NODEBENCH_TEST_PYTHON to a Python that has PyTorch');
  const args = ['--steps', 20];
  const ours = await run(await builtBinary('wide-deep'), args);
  const { result } = await run(python, [join(WORKLOADS, 'pytorch-wide-deep/train.py'), ...args]);
  expect(result.verified).toBe(true);
  expect(result.loss).toBeCloseTo(ours.result.loss, 3);
  expect(Object.keys(result)).toEqual(
    expect.arrayContaining(Object.keys(definitionOf('pytorch-wide-deep').metrics)),
  );
});
