import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const STATIC = { name: 'static', kubelet: { cpuManagerPolicy: 'static' } };

export function tinyWorkloads(count: number): object[] {
  return Array.from({ length: count }, (_, index) => ({
    name: 'npb-is',
    as: `w${index}`,
    params: { class: 'S' },
    cpus: 1,
  }));
}

const scratch = mkdtempSync(join(tmpdir(), 'nodebench-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

/** A job of one tiny `alone` workload under the static policy, and an unused folder for its results. */
export function writeJob(fields: object = {}): { folder: string; path: string; out: string } {
  const folder = mkdtempSync(join(scratch, 'job-'));
  const job = { rounds: 1, variants: [STATIC], scenarios: ['alone'], workloads: tinyWorkloads(1), ...fields };
  writeFileSync(join(folder, 'job.json'), JSON.stringify(job));
  return { folder, path: join(folder, 'job.json'), out: join(folder, 'out') };
}

/** By containerd's own clock, which is the same witness for nodebench and for its baseline. */
export function firstContainerStartMs(containerdLog: string): number | undefined {
  const time = /time="([^"]+)".*StartContainer for .* returns successfully/.exec(containerdLog)?.[1];
  return time === undefined ? undefined : Date.parse(time);
}

export function firstContainerOfTurnMs(out: string, round: number, variant: string): number {
  return firstContainerStartMs(
    readFileSync(join(out, `logs/round-${round}/${variant}/node/containerd.log`), 'utf8'),
  )!;
}
