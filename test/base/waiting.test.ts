import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { pollUntil, withDeadline } from '../../src/base/waiting.js';

test('work that ignores its signal still ends at the deadline, naming what was awaited', async () => {
  await expect(
    withDeadline({ what: 'a miracle', timeoutMs: 5 }, () => new Promise(() => {})),
  ).rejects.toThrow('waiting for a miracle');
});

test("an abort ends a poll with the abort's own reason", async () => {
  const controller = new AbortController();
  const poll = pollUntil(
    { what: 'it', timeoutMs: 60_000, intervalMs: 1, signal: controller.signal },
    async () => false,
  );
  controller.abort(new Error('the node is gone'));
  await expect(poll).rejects.toThrow('the node is gone');
});

test('a finished wait leaves no listener on a long-lived signal', async () => {
  const { signal } = new AbortController();
  let attempts = 0;
  expect(
    await pollUntil(
      { what: 'it', timeoutMs: 60_000, intervalMs: 1, signal },
      async () => ++attempts === 3 && 'found',
    ),
  ).toBe('found');
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
