import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { builtBinary } from '../support/workloads.js';

// The official operation counts of class S, in millions.
const CLASS_S_OPERATIONS = {
  'npb-cg': 66.654,
  'npb-ep': 33.554,
  'npb-is': 0.655,
  'npb-mg': 7.602,
  'npb-ft': 177.167,
};

async function run(name, args, threads = 1) {
  // Waiting threads sleep, since other tests want the CPUs.
  const env = { OMP_NUM_THREADS: String(threads), OMP_WAIT_POLICY: 'passive' };
  return execa(await builtBinary(name), args, { env, reject: false });
}

describe.each(Object.entries(CLASS_S_OPERATIONS))('%s', { timeout: 60_000 }, (name, operations) => {
  // 67 threads outnumber the planes of MG's and FT's class S, so some have no work.
  test.each([1, 2, 7, 67])('class S matches the official values on %i threads', async (threads) => {
    const { stdout, stderr, exitCode } = await run(name, ['--class', 'S'], threads);
    expect(JSON.parse(stdout)).toMatchObject({ verified: true, class: 'S', threads });
    expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  });

  test('reports its vector code, and a rate from the official operation count', async () => {
    const report = JSON.parse((await run(name, ['--class', 'S'])).stdout);
    expect(report.vector).toMatch(/^(avx512|avx2|sse2|neon|baseline)/);
    expect(report.mop_per_s * report.time_s).toBeCloseTo(operations, 2);
  });
});

test.each([
  [['--class', 'D'], "--class cannot be 'D'. Use one of: S, W, A, B, C."],
  [['--class'], '--class has no value. Write --class VALUE.'],
  [['--size', 'A'], "Unknown option '--size'. Use one of: --class."],
])('the arguments %j are refused with advice', { timeout: 60_000 }, async (args, stderr) => {
  expect(await run('npb-is', args)).toMatchObject({ exitCode: 2, stdout: '', stderr });
});

test('a class that does not fit in memory fails with a reason', { timeout: 60_000 }, async () => {
  const script = 'ulimit -v 262144 && exec "$0" --class C';
  const options = { env: { OMP_NUM_THREADS: '1' }, reject: false };
  const { stdout, exitCode } = await execa('sh', ['-c', script, await builtBinary('npb-is')], options);
  expect(JSON.parse(stdout)).toMatchObject({
    verified: false,
    reason: expect.stringMatching(/^Out of memory/),
  });
  expect(exitCode).toBe(1);
});
