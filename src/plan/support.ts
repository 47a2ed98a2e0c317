import { refuseClusterSources } from '../collect/sources.js';
import { settingPath } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { KeyPath } from '../job/yaml-file.js';
import type { Capabilities } from '../experiment/target.js';
import { OWN_REGISTRY } from '../workload/image/oci.js';
import { parseReference } from '../workload/image/reference.js';
import type { Patch } from '../workload/patches.js';
import type { JobWorkloads, Workload } from '../workload/load.js';
import { refuseKubeletKeys } from './kubelets.js';
import { refuseUnprofilableProvider } from './profile.js';
import { refuseForeignRuntime } from './runtime.js';

/** Refuses a job that asks for more than its provider can do. */
export function refuseUnsupported(
  job: Job,
  workloads: JobWorkloads,
  { name, capabilities }: { name: string; capabilities: Capabilities },
): void {
  job.spec.variants.forEach(({ nodeSelector, kubeletBinary }, index) => {
    if (capabilities.configuresKubelet && nodeSelector)
      throw job.file.errorAt(
        ['variants', index, 'nodeSelector'],
        `the ${name} provider has one node, so nodeSelector would change nothing.`,
        'Remove it, or use the kubeconfig provider.',
      );
    if (!capabilities.configuresKubelet && kubeletBinary)
      throw job.file.errorAt(
        ['variants', index, 'kubeletBinary'],
        `the ${name} provider changes no kubelet, so it cannot run this one.`,
        'Install it on a node and choose that with nodeSelector, or use the local, ssh or kind provider.',
      );
  });
  if (!capabilities.kubernetes || !capabilities.configuresKubelet) refuseKubeletKeys(job, name);
  refuseForeignRuntime(job, name, capabilities);
  refuseUnprofilableProvider(job, name, capabilities);
  if (capabilities.loadsImages === false) refuseUndeliverable(job, workloads);
  if (!capabilities.kubernetes) refuseKubernetesFeatures(job, workloads, name);
  refuseUnbuilt(job, workloads);
}

function refuseUnbuilt(job: Job, workloads: JobWorkloads): void {
  const unbuilt = launched(job, workloads).find(({ workload }) => isUnpublished(workload));
  if (!unbuilt) return;
  throw job.file.errorAt(
    unbuilt.path,
    `the image of ${unbuilt.workload.name} is in no registry: it has to be built.`,
    "Build the workload's Dockerfile, then give the workload an archive, image or rootfs here.",
  );
}

/** Each workload that will run, with its place in the job. */
function launched({ spec }: Job, { listed }: JobWorkloads): { workload: Workload; path: KeyPath }[] {
  const all = listed.flatMap(({ entry, workload, neighbour }) => {
    const isColocated = (entry.scenarios ?? spec.scenarios).includes('colocated');
    return [workload, ...(workload.load ? [workload.load] : []), ...(isColocated ? [neighbour] : [])];
  });
  return all.map((workload) => ({ workload, path: workload.path }));
}

function isUnpublished({ source }: Workload): boolean {
  return source.kind === 'image' && parseReference(source.reference).registry === OWN_REGISTRY;
}

function refuseUndeliverable(job: Job, workloads: JobWorkloads): void {
  const local = workloads.images.listed.find(
    ({ recipe: { source, files } }) =>
      source.kind === 'archive' || source.kind === 'rootfs' || Object.keys(files).length > 0,
  );
  if (local)
    throw job.file.errorAt(
      ['images', local.key],
      `${local.key} cannot reach a node of an existing cluster.`,
      'Push it to a registry.',
    );
  for (const { workload, path } of launched(job, workloads)) {
    const need = unmetNeed(workload);
    if (need)
      throw job.file.errorAt(
        path,
        `${workload.name} cannot reach a node of an existing cluster: it ${need}.`,
        'Push an image that holds all it needs to a registry, and give the workload that `image`.',
      );
  }
}

function unmetNeed(workload: Workload): string | undefined {
  const { source, files, definition, params } = workload;
  if (source.kind === 'archive' || source.kind === 'rootfs') return `comes from a local ${source.kind}`;
  if (Object.keys(files).length > 0) return 'adds local files to its image';
  const folder = Object.keys(params).find((key) => definition.params[key]?.type === 'folder' && params[key]);
  if (folder) return `reads the local folder in ${folder}`;
  return isUnpublished(workload) ? 'has an image that is in no registry' : undefined;
}

function refuseKubernetesFeatures(job: Job, workloads: JobWorkloads, name: string): void {
  const { spec, file } = job;
  const hint = 'Use a provider with a real kubelet, such as local.';
  refuseClusterSources(job, name, hint);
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
  const patch = [workloads.commonPatch, ...workloads.variantPatches].find(isPatching);
  if (patch)
    throw patch.errorAt(
      [patch.pod ? 'pod' : 'resources'],
      `the ${name} provider runs no pod to change.`,
      hint,
    );
  const unfit = launched(job, workloads).find(({ workload }) => needsPod(workload));
  if (unfit)
    throw file.errorAt(
      unfit.path,
      `${unfit.workload.name} needs a pod, and the ${name} provider runs plain programs.`,
      hint,
    );
}

function needsPod({ source, files, resources, objects, patches, load, durationMs, disk }: Workload): boolean {
  return (
    (source.kind !== 'build' && source.kind !== 'binary') ||
    Object.keys({ ...files, ...resources }).length > 0 ||
    objects.length > 0 ||
    patches.some(isPatching) ||
    (load ?? durationMs ?? disk) !== undefined
  );
}

function isPatching({ pod, resources }: Patch): boolean {
  return (pod ?? resources) !== undefined;
}
