// Speed, memory and page size of `report`. Build first, then:
//   npx tsx bench/report.ts
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeRun, writeTrials } from '../src/result/writer.js';
import { probed, syntheticSet } from '../test/support/result-sets.js';
import { measureCommand } from './support/measure-command.js';

const TRIALS = 100_000;

async function measureReport(workloadCount: number, trialCount: number) {
  const workloads = Array.from({ length: workloadCount }, (_, index) => `workload-${index}`);
  const { run, trials } = syntheticSet({ workloads, rounds: trialCount / workloadCount / 2, trial: probed });
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-bench-'));
  try {
    await writeRun(folder, run);
    await writeTrials(folder, trials);
    return { ...measureCommand('report', folder), pageBytes: (await stat(join(folder, 'report.html'))).size };
  } finally {
    await rm(folder, { recursive: true });
  }
}

for (const workloadCount of [5, 50]) {
  const small = await measureReport(workloadCount, TRIALS / 10);
  const { seconds, megabytes, pageBytes } = await measureReport(workloadCount, TRIALS);
  const growth = seconds / small.seconds;
  const met = seconds < 10 && megabytes < 500 && growth <= 12;
  if (!met) process.exitCode = 1;
  console.log(
    `${met ? 'ok  ' : 'MISS'} report of 100,000 trials of ${workloadCount} workloads: ${seconds.toFixed(1)} s, ` +
      `${megabytes.toFixed(0)} MB, ${growth.toFixed(1)}x a tenth of it (goals: 10 s, 500 MB, 12x); ` +
      `a page of ${(pageBytes / 1e6).toFixed(1)} MB`,
  );
}
