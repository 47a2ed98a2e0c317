import { startupObjections } from '../features/startup.js';
import { settingRefusal } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import { apiServerVersion, isWithinSkew, MAX_KUBELET_SKEW, minorOf } from '../experiment/versions.js';
import { reservesNothing } from './reservation.js';
import type { PlannedVariant } from './variants.js';

const FIRST_MINOR_REFUSING_CGROUP_V1 = 35;

/** Refuses a released kubelet that is known not to start. A patched one has the last word itself. */
export function refuseUnstartable(job: Job, variants: readonly PlannedVariant[]): void {
  const newest = apiServerVersion(
    variants.map(({ node }) => node.kubelet),
    job.spec.kubernetes,
  );
  for (const variant of variants.filter(({ node }) => !node.kubelet.binary)) {
    const { name, machine, pins } = variant;
    const { version: kubernetes, config: kubelet } = variant.node.kubelet;
    const index = variants.indexOf(variant);
    const path = job.spec.variants[index]!.kubernetes ? ['variants', index, 'kubernetes'] : ['kubernetes'];
    if (!isWithinSkew(kubernetes, newest)) {
      throw job.file.errorAt(
        path,
        `kubelet ${kubernetes} is more than ${MAX_KUBELET_SKEW} minor versions older than the run's API server, ${newest}.`,
        'Compare closer releases, in separate runs if need be.',
      );
    }
    const failsOnV1 = kubelet.failCgroupV1 ?? minorOf(kubernetes) >= FIRST_MINOR_REFUSING_CGROUP_V1;
    if (machine.cgroupVersion === 1 && failsOnV1) {
      throw job.file.errorAt(
        path,
        `kubelet ${kubernetes} refuses to start on this node's cgroup v1.`,
        'Use a cgroup v2 machine, or opt in with `kubelet: { failCgroupV1: false }`.',
      );
    }
    const refuse = settingRefusal(job, index);
    if (pins && reservesNothing(kubelet)) {
      throw refuse(
        'kubeReserved',
        `variant ${name} reserves no CPU, and the static policy needs some for the shared pool.`,
        'Reserve some CPU, or leave the reservation out to get the default.',
      );
    }
    const [first] = startupObjections({ config: kubelet, release: kubernetes, machine });
    if (first)
      throw refuse(
        first.setting,
        `the kubelet of variant ${name} would not start: ${first.reason}.`,
        first.hint,
      );
  }
}
