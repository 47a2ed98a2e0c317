// Speed, memory and page size of `report`: npm run bench:report
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { probed, syntheticSet } from '../test/support/result-sets.js';
import { reportScaling, saveSet, workloadNames } from './support/scaling.js';

for (const count of [5, 50]) {
  reportScaling(
    `report of 100,000 trials of ${count} workloads`,
    (folder, scale) => {
      const set = syntheticSet({
        workloads: workloadNames(count),
        rounds: (5000 * scale) / count,
        trial: probed,
      });
      return ['report', saveSet(folder, set)];
    },
    (folder) => `; a page of ${(statSync(join(folder, 'report.html')).size / 1e6).toFixed(1)} MB`,
  );
}
