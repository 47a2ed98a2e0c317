import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readResultSet } from '../../src/result/reader.js';
import { writeRun, writeTrials } from '../../src/result/writer.js';
import { folderWith } from '../support/folder.js';
import { syntheticSet } from '../support/result-sets.js';

test('wherever a crash cuts the file of trials, every whole one is read', async () => {
  const folder = folderWith();
  const { run, trials } = syntheticSet({ rounds: 2, workloads: ['café'] });
  await Promise.all([writeRun(folder, run), writeTrials(folder, trials)]);
  const path = join(folder, 'trials.jsonl');
  const bytes = readFileSync(path);
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length), async (cut) => {
      writeFileSync(path, bytes.subarray(0, cut));
      // A trial is whole once only its line end is missing.
      const whole =
        bytes
          .subarray(0, cut + 1)
          .toString()
          .split('\n').length - 1;
      expect((await readResultSet(folder)).trials).toEqual(trials.slice(0, whole));
    }),
    { seed: 1, numRuns: 50 },
  );
});
