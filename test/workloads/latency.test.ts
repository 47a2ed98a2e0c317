import { beforeAll, expect, test } from 'vitest';
import { builtBinary } from '../support/workloads.js';
import { BUILD_TIMEOUT_MS, buildDriver, run, scratchFolder, sourcesOf } from './programs.js';

const scratch = scratchFolder();
let binary, broken;

beforeAll(async () => {
  binary = await builtBinary('latency');
  broken = await buildDriver('broken-walk', scratch, { sources: sourcesOf('latency'), wrap: 'walk' });
}, BUILD_TIMEOUT_MS);

test.each([
  ['poll', 1],
  ['poll', 4],
  ['sleep', 1],
  ['sleep', 4],
])('waiting by %s on %i threads gives ordered percentiles', async (wait, threads) => {
  const { result, exitCode } = await run(binary, ['--duration', 0.1, '--wait', wait], { threads });
  expect(exitCode).toBe(0);
  expect(result).toMatchObject({ verified: true, threads, wait });
  expect(result.p50_ms).toBeGreaterThan(0);
  expect(result.p99_ms).toBeGreaterThanOrEqual(result.p50_ms);
  expect(result.p999_ms).toBeGreaterThanOrEqual(result.p99_ms);
  // Of 100 requests, the nearest rank to 99.9% is the last.
  expect(result.max_ms).toBe(result.p999_ms);
});

// These are lower bounds, which a busy machine cannot break.
test.each(['poll', 'sleep'])('one stall counts against every request behind it (%s)', async (wait) => {
  const { result } = await run(broken, ['--duration', 0.1, '--wait', wait], { fault: 'stall' });
  expect(result.max_ms).toBeGreaterThanOrEqual(200);
  expect(result.p50_ms).toBeGreaterThanOrEqual(150);
});

test('one wrong answer fails the run', async () => {
  expect(await run(broken, ['--duration', 0.05], { fault: 'wrong' })).toMatchObject({
    exitCode: 1,
    result: { verified: false, reason: 'A request computed a wrong answer.' },
  });
});

test.each([
  [1, 0.1],
  [1_000_000, 6],
])('a rate of %i for %d s is refused', async (rate, duration) => {
  expect(await run(binary, ['--rate', rate, '--duration', duration])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Keep it from 1 to 5000000'),
  });
});
