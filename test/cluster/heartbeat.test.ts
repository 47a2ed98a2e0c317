import { expect, test } from 'vitest';
import { awaitHang, beatFor } from '../../src/cluster/heartbeat.js';

/** Answers each `.` of the script, stays silent at each `x`, fails at each `e`, and is closed when it ends. */
async function hangIn(script: string, isFrozen = () => false) {
  const closing = new AbortController();
  const turns = script.split('');
  function text() {
    const turn = turns.shift();
    if (!turn) closing.abort();
    if (turn === 'e') return Promise.reject(new Error('500: [+]ping ok\n[-]etcd failed: reason withheld'));
    return turn === '.' ? Promise.resolve('ok') : new Promise<string>(() => {});
  }
  const keepAlive = setInterval(() => {}, 1000);
  const error = await awaitHang({ text }, 5, closing.signal, isFrozen).finally(() =>
    clearInterval(keepAlive),
  );
  return error?.message;
}

test('four missed checks in a row are a hang, and name the part that failed', async () => {
  expect(await hangIn('..xxxx.')).toMatch(/^The API server failed 4 checks in a row.*waiting for an answer/);
  expect(await hangIn('.eeee.')).toMatch(/apart: etcd failed$/);
});

test('a server that recovers, or that is being stopped, does not hang', async () => {
  expect(await hangIn('xxx.eee.xxx')).toBeUndefined();
});

test('a server that is frozen before it can answer does not hang', async () => {
  let isFrozen = true;
  expect(await hangIn('xxxxxx', () => (isFrozen = !isFrozen))).toBeUndefined();
});

test('the checks are further apart only where the job allows for a slow machine', () => {
  expect([30_000, 120_000, 600_000].map(beatFor)).toEqual([5000, 5000, 25_000]);
});
