import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { THIS_MACHINE } from '../../../src/provider/identity.js';
import { takeTurns } from '../../../src/run/fleet/turns.js';

/** Who was running, each time that one started. */
async function companyOf(items, limit) {
  const running = new Set();
  const moments = [];
  await takeTurns(items, limit, async (item) => {
    moments.push([...running.add(item)]);
    for (let left = item.ticks ?? 1; left > 0; left--) await tick();
    running.delete(item);
  });
  return moments;
}

test('each target runs once, within the limit, never beside one on its machine, and alone on ours', async () => {
  const target = fc.record({
    machines: fc.subarray(['a', 'b', 'c', THIS_MACHINE], { maxLength: 2 }),
    ticks: fc.nat(4),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(target), fc.integer({ min: 1, max: 5 }), async (items, limit) => {
      const moments = await companyOf(items, limit);
      expect(new Set(moments.map((running) => running.at(-1)))).toEqual(new Set(items));
      expect(moments).toHaveLength(items.length);
      for (const running of moments) {
        const machines = running.flatMap((item) => item.machines);
        expect(running.length).toBeLessThanOrEqual(machines.includes(THIS_MACHINE) ? 1 : limit);
        expect(new Set(machines).size).toBe(machines.length);
      }
    }),
    { seed: 1 },
  );
});

test('a target that must wait does not hold back those behind it', async () => {
  const items = [['a'], ['a'], [THIS_MACHINE], ['b'], []].map((machines, id) => ({ id, machines }));
  expect((await companyOf(items, 3))[2].map(({ id }) => id)).toEqual([0, 3, 4]);
});
