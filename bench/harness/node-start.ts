import { execa } from 'execa';
import { packagePath } from '../../src/base/package.js';
import { loadJob } from '../../src/job/load.js';
import { runJob } from '../../src/run/run.js';
import { firstContainerOfRoundMs, writeJob } from './job.js';

/** Seconds from typing the command until its first pod has started. */
export async function measureStart(): Promise<number> {
  const { path, out } = writeJob();
  const startedAtMs = Date.now();
  await execa(process.execPath, [packagePath('dist/cli/main.js'), 'run', path, '--out', out]);
  return (firstContainerOfRoundMs(out, 1) - startedAtMs) / 1000;
}

/** Seconds from the decision to switch variants until the first pod has started, for each switch. */
export async function measureSwitches(count: number): Promise<number[]> {
  const { path, out } = writeJob({ rounds: count + 1 });
  const switchedAtMs: number[] = [];
  await runJob(await loadJob(path), {
    out,
    onEvent: ({ type }) => type === 'variant' && switchedAtMs.push(Date.now()),
  });
  return switchedAtMs.map((atMs, index) => (firstContainerOfRoundMs(out, index + 1) - atMs) / 1000).slice(1);
}
