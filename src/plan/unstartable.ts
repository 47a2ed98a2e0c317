import { countDistinct } from '../base/machine.js';
import { hasCpuOption, keysOf, settingRefusal, type RefuseSetting } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import { apiServerVersion, isWithinSkew, MAX_KUBELET_SKEW, minorOf } from '../experiment/versions.js';
import { reservesNothing } from './reservation.js';
import type { PlannedVariant } from './variants.js';

const FIRST_MINOR_REFUSING_CGROUP_V1 = 35;
// The rules on options are those of pkg/kubelet/cm/cpumanager/policy_options.go. A later release may lift them.
const LAST_MINOR_OF_OPTION_RULES = 37;
const CONFLICTING_OPTIONS = [
  ['distribute-cpus-across-cores', 'full-pcpus-only'],
  ['distribute-cpus-across-cores', 'distribute-cpus-across-numa'],
  ['distribute-cpus-across-cores', 'prefer-align-cpus-by-uncorecache'],
  ['distribute-cpus-across-numa', 'prefer-align-cpus-by-uncorecache'],
];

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
    if (minorOf(kubernetes) <= LAST_MINOR_OF_OPTION_RULES) refuseOptions(variant, refuse);
  }
}

function refuseOptions({ name, node, machine, pins }: PlannedVariant, refuse: RefuseSetting): void {
  const kubelet = node.kubelet.config;
  const field = 'cpuManagerPolicyOptions';
  const refusal = (cause: string, hint: string): Error =>
    refuse(field, `the kubelet of variant ${name} would not start: ${cause}.`, hint);
  const [first] = keysOf(kubelet, field);
  if (first && !pins)
    throw refusal(
      `${first} is an option of the static policy`,
      'Set it only beside `cpuManagerPolicy: static`.',
    );
  const conflict = CONFLICTING_OPTIONS.find((pair) => pair.every((option) => hasCpuOption(kubelet, option)));
  if (conflict) throw refusal(`${conflict.join(' and ')} exclude each other`, 'Give each its own variant.');
  if (!hasCpuOption(kubelet, 'align-by-socket')) return;
  if (kubelet.topologyManagerPolicy === 'single-numa-node')
    throw refusal('align-by-socket and single-numa-node exclude each other', 'Give each its own variant.');
  if (countDistinct(machine.cpus, 'socket') > countDistinct(machine.cpus, 'numaNode'))
    throw refusal('align-by-socket needs a NUMA node for each socket', 'Leave it out on this node.');
}
