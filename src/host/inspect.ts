import { parseCpuList } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import type { Cpu, Machine } from '../base/machine.js';
import { runOrThrow, type Host } from './host.js';

const CPUS = '/sys/devices/system/cpu';
const ARCHITECTURES: Record<string, string> = { x86_64: 'amd64', aarch64: 'arm64' };

/** Prints "SOURCE:VALUE" lines for `parseMachine`. It needs no root. */
const INSPECT_SCRIPT = `
echo "system:$(uname -s)"; echo "architecture:$(uname -m)"; echo "kernel:$(uname -r)"
[ -f /sys/fs/cgroup/cgroup.controllers ] && echo cgroup:2
grep -s -m 4 -E '^(model name|CPU implementer|CPU part)' /proc/cpuinfo
grep -s -E '^(MemTotal|SwapTotal)' /proc/meminfo
grep -sH . ${CPUS}/online ${CPUS}/isolated ${CPUS}/cpu0/cpufreq/scaling_governor \\
  ${CPUS}/cpu[0-9]*/topology/thread_siblings_list ${CPUS}/cpu[0-9]*/topology/physical_package_id \\
  ${CPUS}/cpu[0-9]*/cache/index3/shared_cpu_list /sys/devices/system/node/node[0-9]*/cpulist
true`;

export async function inspectMachine(host: Pick<Host, 'run' | 'name'>): Promise<Machine> {
  return parseMachine(await runOrThrow(host, ['sh', '-c', INSPECT_SCRIPT], `inspecting ${host.name}`));
}

export function parseMachine(text: string): Machine {
  const facts = new Map(
    [...text.matchAll(/^([^:\n]+?)\s*:[ \t]*(.*)$/gm)].map(([, key = '', value = '']) => [key, value]),
  );
  if (facts.get('system') !== 'Linux') {
    throw new NodebenchError('input', `A node needs Linux, and this target runs ${facts.get('system')}.`, {
      hint: 'Choose a Linux target with `target.provider`.',
    });
  }
  const kibibytes = (key: string): number => Number.parseInt(facts.get(key) ?? '0') * 1024;
  return {
    architecture: goArchitecture(facts.get('architecture') ?? ''),
    cpuModel:
      facts.get('model name') ?? `implementer ${facts.get('CPU implementer')}, part ${facts.get('CPU part')}`,
    cpus: parseCpus(facts),
    memoryBytes: kibibytes('MemTotal'),
    kernel: facts.get('kernel') ?? '',
    cgroupVersion: facts.has('cgroup') ? 2 : 1,
    swapBytes: kibibytes('SwapTotal'),
    governor: facts.get(`${CPUS}/cpu0/cpufreq/scaling_governor`),
    isolatedCpus: facts.get(`${CPUS}/isolated`),
  };
}

/** Kubernetes' name for what `uname -m` prints. */
export function goArchitecture(name: string): string {
  return ARCHITECTURES[name] ?? name;
}

function parseCpus(facts: ReadonlyMap<string, string>): Cpu[] {
  const list = (key: string): readonly number[] => parseCpuList(facts.get(key) ?? '') ?? [];
  const numaNodes = new Map<number, number>();
  for (const key of facts.keys()) {
    const node = /\/node(\d+)\/cpulist$/.exec(key)?.[1];
    if (node) for (const cpu of list(key)) numaNodes.set(cpu, Number(node));
  }
  // A core or a cache is named after its first CPU, since the kernel's own numbers repeat across sockets.
  return list(`${CPUS}/online`).map((id) => ({
    id,
    core: list(`${CPUS}/cpu${id}/topology/thread_siblings_list`)[0] ?? id,
    socket: Number(facts.get(`${CPUS}/cpu${id}/topology/physical_package_id`) ?? 0),
    numaNode: numaNodes.get(id) ?? 0,
    l3: list(`${CPUS}/cpu${id}/cache/index3/shared_cpu_list`)[0],
  }));
}
