import { sum } from 'simple-statistics';

/** Both parsers read "LABEL LINE" text, where the label names the cgroup or the file that the line is from. */

export interface PodCpu {
  /** Null when it has none. */
  quotaCpus: number | null | undefined;
  throttledSeconds: number | undefined;
}

export interface DaemonUsage {
  cpuSeconds: number | undefined;
  memoryBytes: number | undefined;
}

export interface NodeUsage extends Record<'kubelet' | 'runtime', DaemonUsage> {
  /** Of all the node's processes. */
  nodeCpuSeconds?: number | undefined;
  /** Time in any process, by CPU. */
  busySeconds?: Map<number, number>;
}

export const TICKS_PER_SECOND = 100;

export function parsePodCpu(text: string): PodCpu {
  const [, quota, period] =
    /^cpu\.max (\S+) (\d+)/m.exec(text) ??
    /^cpu\.cfs_quota_us (\S+)\ncpu\.cfs_period_us (\d+)/m.exec(text) ??
    [];
  const unlimited = quota === 'max' || quota === '-1';
  return {
    quotaCpus: unlimited ? null : quota === undefined ? undefined : Number(quota) / Number(period),
    throttledSeconds:
      figure(text, 'cpu.stat throttled_usec', 1e6) ?? figure(text, 'cpu.stat throttled_time', 1e9),
  };
}

export function parseNodeUsage(text: string): NodeUsage {
  const usageOf = (group: string): DaemonUsage => ({
    cpuSeconds: figure(text, `${group} usage_usec`, 1e6) ?? figure(text, `${group} usage_ns`, 1e9),
    memoryBytes: figure(text, `${group} anon`) ?? figure(text, `${group} total_rss`),
  });
  // User, nice and system. Interrupts are left out, since the node's own traffic causes them.
  const busy = [...text.matchAll(/^host cpu(\d+) (\d+) (\d+) (\d+)/gm)].map(
    ([, cpu, ...ticks]) => [Number(cpu), sum(ticks.map(Number)) / TICKS_PER_SECOND] as const,
  );
  return {
    kubelet: usageOf('kubelet'),
    runtime: usageOf('runtime'),
    ...(busy.length > 0 && { nodeCpuSeconds: usageOf('node').cpuSeconds, busySeconds: new Map(busy) }),
  };
}

function figure(text: string, key: string, perUnit = 1): number | undefined {
  const line = text.split('\n').find((candidate) => candidate.startsWith(`${key} `));
  return line === undefined ? undefined : Number(line.slice(key.length)) / perUnit;
}
