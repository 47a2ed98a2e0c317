import { countDistinct, describeOutsideLimits, threadsPerCore, type Machine } from '../base/machine.js';
import { warningIf, type Finding } from './finding.js';

// One for the node's daemons, and enough to give a workload and its neighbour several each.
const COMFORTABLE_CPUS = 4;

/** What the machine's shape allows an experiment to show. */
export function shapeFindings(machine: Machine): Finding[] {
  const { cpus, cpuModel, architecture, memoryBytes } = machine;
  const threads = threadsPerCore(machine);
  const found = `${cpus.length} of ${cpuModel} (${architecture}), ${(memoryBytes / 2 ** 30).toFixed(1)} GiB of memory`;
  const fewCpus =
    cpus.length < 2
      ? 'The static policy reserves a CPU, so none is left to give to a pod.'
      : "A neighbour shares the reserved CPU with the node's daemons, and only small pods fit.";
  return [
    warningIf(cpus.length < COMFORTABLE_CPUS, { topic: 'CPUs', found, meaning: fewCpus }),
    {
      topic: 'SMT',
      level: 'ok',
      found: threads > 1 ? `${threads} threads per core` : 'one thread per core',
      meaning:
        threads > 1
          ? 'An exclusive CPU can share its core with a neighbour, unless the pod gets whole cores.'
          : 'full-pcpus-only and distribute-cpus-across-cores can show nothing here.',
    },
  ];
}

export function layoutFinding({ cpus }: Machine): Finding {
  const numaNodes = countDistinct(cpus, 'numaNode');
  const caches = cpus.some(({ l3 }) => l3 !== undefined) ? `, L3 caches ${countDistinct(cpus, 'l3')}` : '';
  return {
    topic: 'topology',
    level: 'ok',
    found: `sockets ${countDistinct(cpus, 'socket')}, NUMA nodes ${numaNodes}${caches}`,
    meaning:
      numaNodes > 1
        ? 'Where memory lands affects results; the topology and memory managers can control it.'
        : 'The topology manager, the memory manager and NUMA options can show nothing here.',
  };
}

/** The settings that a run also records. */
export function kernelFindings(machine: Machine): Finding[] {
  const { kernel, cgroupVersion, governor, swapBytes = 0, isolatedCpus } = machine;
  const findings = [
    warningIf(cgroupVersion === 1, {
      topic: 'cgroups',
      found: `v${cgroupVersion}, kernel ${kernel}`,
      meaning:
        'Most clusters use v2, which weighs CPU requests differently and which features such as MemoryQoS need.',
    }),
    governorFinding(governor),
    warningIf(swapBytes > 0, {
      topic: 'swap',
      found: swapBytes > 0 ? `${(swapBytes / 2 ** 30).toFixed(1)} GiB` : 'none',
      meaning: 'Paging under memory pressure would look like a slow variant. `swapoff -a` rules that out.',
    }),
  ];
  const limits = describeOutsideLimits(machine);
  if (limits)
    findings.push({ topic: 'limits', level: 'warning', found: 'set from outside', meaning: limits });
  if (isolatedCpus) {
    const meaning = "The kernel does not spread a pod's threads over isolated CPUs.";
    findings.push({ topic: 'isolcpus', level: 'warning', found: isolatedCpus, meaning });
  }
  return findings;
}

function governorFinding(governor: string | undefined): Finding {
  const topic = 'governor';
  if (governor === undefined) {
    const meaning = 'The firmware or the hypervisor sets the clock speed, unseen.';
    return { topic, level: 'ok', found: 'not exposed', meaning };
  }
  const meaning =
    'The clock follows the load, so a neighbour can speed a workload up. `cpupower frequency-set -g performance` steadies it.';
  return warningIf(governor !== 'performance', { topic, found: governor, meaning });
}
