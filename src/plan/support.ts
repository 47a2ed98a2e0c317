import { settingPath } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { Provider } from '../provider/provider.js';
import type { JobWorkloads, Workload } from '../workload/load.js';

/** Refuses a job that asks for more than its provider can do. */
export function refuseUnsupported(
  job: Job,
  { listed }: JobWorkloads,
  { name, capabilities }: Pick<Provider, 'name' | 'capabilities'>,
): void {
  if (capabilities.kubernetes) return;
  const { spec, file } = job;
  const hint = 'Use a provider with a real kubelet, such as local.';
  spec.variants.forEach((variant, index) => {
    const field = Object.keys({ ...spec.kubelet, ...variant.kubelet }).find(
      (key) => key !== 'cpuManagerPolicy',
    );
    if (field)
      throw file.errorAt(
        settingPath(job, index, field),
        `the ${name} provider has no kubelet to apply ${field}.`,
        hint,
      );
    const key = (['kubernetes', 'kubeletBinary'] as const).find((candidate) => variant[candidate]);
    if (key)
      throw file.errorAt(
        ['variants', index, key],
        `the ${name} provider runs no kubelet, so ${key} would change nothing.`,
        hint,
      );
  });
  listed.forEach(({ workload, neighbour }, index) => {
    const unfit = [workload, neighbour].find(needsPod);
    if (unfit)
      throw file.errorAt(
        ['workloads', index],
        `${unfit.name} needs a pod, and the ${name} provider runs plain programs.`,
        hint,
      );
  });
}

function needsPod({ source, files, resources }: Workload): boolean {
  return (
    (source.kind !== 'build' && source.kind !== 'binary') ||
    Object.keys({ ...files, ...resources }).length > 0
  );
}
