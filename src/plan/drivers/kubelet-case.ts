import { isDeepStrictEqual } from 'node:util';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { packagePath } from '../../base/package.js';
import type { KubeletDriver } from '../../experiment/drivers.js';
import type { CaseDraft, CasePlan, Experiment, PodPlan, Variant } from '../../experiment/experiment.js';
import { PAUSE_IMAGE, type ImageRecipe } from '../../experiment/image-recipe.js';
import type { Capabilities } from '../../experiment/target.js';
import type { Job } from '../../job/load.js';
import { patched, type Patch } from '../../workload/patches.js';
import type { JobWorkloads, Workload } from '../../workload/workload.js';
import { CONTAINER_NAME, imageOf } from '../base-pod.js';
import type { PlannedVariant } from '../variants.js';
import { plannerOf } from './drivers.js';

const DEFAULT_MAX_PODS = 110;

const IDLER: ImageRecipe = {
  name: 'idler',
  source: {
    kind: 'build',
    folder: packagePath('workloads/idler'),
    recipe: { sources: ['idler.c', 'probes.c', 'limits.c'], flags: ['-Os'], libraries: [] },
  },
  files: {},
  dataFolders: {},
};

export interface KubeletCaseInput {
  job: Job;
  workloads: JobWorkloads;
  variants: readonly PlannedVariant[];
  provider: { name: string; capabilities: Capabilities };
  apiServer: string;
}

/** The one case of the job's workload at `index`, which has a `driver`. Refuses it where it could not work. */
export function planKubeletCase(
  { job, workloads, variants, provider, apiServer }: KubeletCaseInput,
  index: number,
  workload: Workload,
  kind: KubeletDriver['kind'],
): Pick<Experiment, 'images'> & { planned: CaseDraft } {
  const { name, primary, params } = workload;
  const refuse = (message: string, hint: string, ...path: string[]): Error =>
    job.file.errorAt(['workloads', index, ...path], `${name} ${message}`, hint);
  const planner = plannerOf({ kind });
  const { load, durationMs: duration, disk, port } = workload;
  const [unused] =
    Object.entries({ load, duration, disk, port }).find(([, value]) => value !== undefined) ?? [];
  if (unused)
    throw refuse(
      `starts idle pods, which take no ${unused}.`,
      `Its params are ${Object.keys(params).join(', ')}.`,
      unused,
    );
  const fullest = variants.toSorted((a, b) => maxPodsOf(a) - maxPodsOf(b))[0]!;
  const maxPods = maxPodsOf(fullest);
  const { driver, idler } = planner.plan({
    params,
    maxPods,
    refuse: (message, hint, param) => refuse(message, hint, 'params', ...(param ? [param] : [])),
  });
  if (idler && provider.capabilities.loadsImages === false)
    throw refuse(
      `measures inside the node, which the ${provider.name} provider cannot see.`,
      'Use the local, ssh, kind or a cloud provider.',
    );
  if (planner.podCount(driver) > maxPods)
    throw refuse(
      `needs ${planner.podCount(driver)} pods in all, and variant ${fullest.name} allows ${maxPods}.`,
      "Start fewer, or raise the kubelet's maxPods or podsPerCore.",
      'params',
    );
  const image = idler ? imageOf(workload) : PAUSE_IMAGE;
  const plans = variants.map((variant, position): [string, CasePlan] => {
    const spec = [
      ...workload.patches,
      workloads.commonPatch,
      workloads.variantPatches[position]!,
    ].reduce<V1PodSpec>((base, patch) => withPatch(name, base, patch, planner.patchable ?? []), {
      containers: [{ name: CONTAINER_NAME, image, ...idler }],
    });
    const pod: PodPlan = { name, role: 'measured', spec, probed: {} };
    const obstacle = planner.obstacle?.(driver, { variant, pod, apiServer });
    if (obstacle)
      throw refuse(`cannot run under variant ${variant.name}: ${obstacle.reason}.`, obstacle.hint);
    return [variant.name, { objects: [], pods: [pod] }];
  });
  return {
    planned: { workload: name, scenario: 'alone', primary, driver, plans: Object.fromEntries(plans) },
    images: idler ? { [image]: IDLER } : {},
  };
}

/** Nothing of ours runs in an idle pod to prove a change, so only those are allowed that the driver proves. */
function withPatch(
  name: string,
  base: V1PodSpec,
  patch: Patch,
  fields: readonly (keyof V1Container)[],
): V1PodSpec {
  if (!patch.pod && !patch.resources) return base;
  const spec = patched(base, CONTAINER_NAME, patch);
  const erasing = { name: CONTAINER_NAME, ...Object.fromEntries(fields.map((field) => [field, null])) };
  const restOf = (whole: V1PodSpec): V1PodSpec =>
    patched(whole, CONTAINER_NAME, { pod: { containers: [erasing] } });
  if (isDeepStrictEqual(restOf(spec), restOf(base))) return spec;
  throw patch.errorAt(
    [patch.resources ? 'resources' : 'pod'],
    `${name} starts idle pods, in which nothing could prove that this change acted.`,
    fields.length > 0
      ? `A patch may set only ${fields.join(' and ')} of the container ${CONTAINER_NAME}.`
      : 'Give it a job of its own.',
  );
}

function maxPodsOf({ node, machine }: Variant): number {
  const { maxPods, podsPerCore } = node.kubelet.config;
  const byCpus = Number(podsPerCore) * machine.cpus.length || Infinity;
  return Math.min(Number(maxPods) || DEFAULT_MAX_PODS, byCpus) - (node.addons?.pods ?? 0);
}
