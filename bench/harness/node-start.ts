import { execa } from 'execa';
import { packagePath } from '../../src/base/package.js';
import { loadJob } from '../../src/job/load.js';
import { runJob } from '../../src/run/run.js';
import { firstContainerOfTurnMs, STATIC, writeJob } from './job.js';

/** Seconds from typing the command until its first pod has started. */
export async function measureStart(): Promise<number> {
  const { path, out } = writeJob();
  const startedAtMs = Date.now();
  await execa(process.execPath, [packagePath('dist/cli/main.js'), 'run', path, '--out', out]);
  return (firstContainerOfTurnMs(out, 1, STATIC.name) - startedAtMs) / 1000;
}

/** Seconds from the decision to switch variants until the first pod has started, for each switch. */
export async function measureSwitches(count: number): Promise<number[]> {
  // Variants with the same settings would share a kubelet, and so would one variant's turns in a row.
  const variants = Array.from({ length: count + 1 }, (_, index) => ({
    name: `v${index}`,
    kubelet: { ...STATIC.kubelet, maxPods: 100 + index },
  }));
  const { path, out } = writeJob({ variants, interleave: 'rounds' });
  const switches: { variant: string; atMs: number }[] = [];
  await runJob(await loadJob(path), {
    out,
    onEvent: (event) =>
      event.type === 'variant' && switches.push({ variant: event.variant, atMs: Date.now() }),
  });
  return switches
    .slice(1)
    .map(({ variant, atMs }) => (firstContainerOfTurnMs(out, 1, variant) - atMs) / 1000);
}
