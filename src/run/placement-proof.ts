import { cpusInBoth, cpusWithout, formatCpuList, sameCpus, type CpuSet } from '../base/cpuset.js';
import { mustBePinned, type PlannedPod } from '../plan/cases.js';
import type { PlannedVariant } from '../plan/variants.js';

/** What is wrong with the CPUs that a workload really has. Undefined when they are as the variant promises. */
export function placementProblem(cpus: CpuSet, pod: PlannedPod, variant: PlannedVariant): string | undefined {
  const actual = `it ran on CPUs ${formatCpuList(cpus)}`;
  if (!mustBePinned(pod, variant)) {
    return sameCpus(cpus, variant.sharedPool)
      ? undefined
      : `it should share CPUs ${formatCpuList(variant.sharedPool)}, but ${actual}${leakIn(cpus, variant.sharedPool)}`;
  }
  const count = pod.millicores / 1000;
  if (cpus.length !== count)
    return `it should be pinned to ${count} CPU${count === 1 ? '' : 's'}, but ${actual}`;
  const reserved = cpusInBoth(cpus, variant.reservation.cpus);
  return reserved.length > 0 ? `it was pinned to reserved CPUs ${formatCpuList(reserved)}` : undefined;
}

/** The neighbour must have the whole shared pool, and none of the workload's exclusive CPUs. */
export function neighbourProblem(
  neighbourCpus: CpuSet,
  workloadCpus: CpuSet,
  pod: PlannedPod,
  variant: PlannedVariant,
): string | undefined {
  const expected = cpusWithout(variant.sharedPool, mustBePinned(pod, variant) ? workloadCpus : []);
  if (sameCpus(neighbourCpus, expected)) return undefined;
  return `its neighbour should have CPUs ${formatCpuList(expected)}, but ran on ${formatCpuList(neighbourCpus)}${leakIn(neighbourCpus, expected)}`;
}

export function movementProblem(atStart: CpuSet, atEnd: CpuSet): string | undefined {
  if (sameCpus(atStart, atEnd)) return undefined;
  return `its CPUs changed from ${formatCpuList(atStart)} to ${formatCpuList(atEnd)} while it ran`;
}

/** Names what the shared pool lacks, as when the kubelet never took back an ended container's CPUs. */
function leakIn(shared: CpuSet, expected: CpuSet): string {
  const lost = cpusWithout(expected, shared);
  return lost.length > 0 ? `; CPUs ${formatCpuList(lost)} have leaked, or another container holds them` : '';
}
