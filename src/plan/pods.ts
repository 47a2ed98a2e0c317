import { basename } from 'node:path';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { NodebenchError } from '../base/errors.js';
import { NODE_DISK } from '../cluster/layout.js';
import type { PodPlan } from '../experiment/experiment.js';
import { THREAD_VARIABLES } from '../experiment/facts.js';
import type { ImageRecipe } from '../experiment/image-recipe.js';
import { hasPodLevelResources } from '../experiment/pinning.js';
import { containersOf, limitOf, requestOf } from '../experiment/pod-resources.js';
import type { Capabilities } from '../experiment/target.js';
import { minorOf } from '../experiment/versions.js';
import type { KubeObject } from '../job/manifests.js';
import { dataFoldersOf, dataPath, literal } from '../workload/command-line.js';
import type { NamedImages } from '../workload/named-images.js';
import { patched, type Patch } from '../workload/patches.js';
import { podProblem } from '../workload/pod-checks.js';
import type { Workload } from '../workload/workload.js';
import { adaptPod, diskVolume } from './adapt-pod.js';
import { basePod, imageOf, type PodSize } from './base-pod.js';
import { knownObjects, ownObjects } from './pod-objects.js';

// Before it, the API server silently drops the field.
const FIRST_MINOR_WITH_POD_RESOURCES = 34;

/** A pod before its placement is worked out, with what it needs in the cluster. */
export interface PodDraft extends Omit<PodPlan, 'probed'> {
  objects: KubeObject[];
  images: Record<string, ImageRecipe>;
  /** What its manifest or patches ask for that a trial does not do. */
  notes: string[];
}

export interface PodChoices extends PodSize {
  role: PodPlan['role'];
  threads?: number | 'auto' | undefined;
  env?: Record<string, string> | undefined;
  repeats?: boolean;
  /** For every variant, after the workload's own. */
  commonPatch?: Patch;
  variantPatch?: Patch | undefined;
}

export interface PodSetting {
  images: NamedImages;
  capabilities: Capabilities;
  /** The oldest kubelet's. */
  version: string;
}

export function draftPod(workload: Workload, choices: PodChoices, setting: PodSetting): PodDraft {
  const { name, definition, source, timeoutMs, disk } = workload;
  const { role, repeats, commonPatch, variantPatch } = choices;
  const { capabilities } = setting;
  const template = source.kind === 'manifest' ? source.template : undefined;
  const { container: measured, spec: base } = basePod(workload, choices);
  const patches = [...workload.patches, commonPatch, variantPatch].filter((patch) => patch !== undefined);
  const apply = (spec: V1PodSpec, patch: Patch): V1PodSpec => patched(spec, measured, patch);
  const containerIn = (spec: V1PodSpec): V1Container =>
    spec.containers.find((each) => each.name === measured)!;
  // Sized before the variant's patch, so that a variant changes only what it says.
  const common = patches.filter((patch) => patch !== variantPatch).reduce(apply, base);
  const spec = variantPatch ? apply(common, variantPatch) : common;
  const refuse = ({
    path,
    message,
    hint,
  }: {
    path: (string | number)[];
    message: string;
    hint?: string | undefined;
  }): Error => {
    const isOfResources = path.includes('resources');
    const patch = patches.findLast(
      ({ pod, resources }) => (pod && String(path[0]) in pod) || (isOfResources && resources),
    );
    if (patch) return patch.errorAt([isOfResources && patch.resources ? 'resources' : 'pod'], message, hint);
    return (
      template?.errorAt(path, message, hint) ??
      workload.patches.at(-1)?.errorAt([], message, hint) ??
      new NodebenchError('input', message)
    );
  };
  const problem = podProblem(spec, knownObjects(workload));
  if (problem) throw refuse(problem);
  if (hasPodLevelResources(spec) && minorOf(setting.version) < FIRST_MINOR_WITH_POD_RESOURCES)
    throw refuse({
      path: ['resources'],
      message: `Kubernetes ${setting.version} ignores pod-level resources.`,
      hint: 'Use 1.34 or later.',
    });
  const { notes, refusal } = adaptPod(spec, capabilities);
  if (refusal) throw refuse(refusal);

  const container = containerIn(spec);
  // Thread pools that size themselves see the cpuset, which differs between variants; so we size them.
  const size = limitOf(containerIn(common), 'cpu') || requestOf(containerIn(common), 'cpu');
  const threads =
    choices.threads ?? workload.threads ?? (template ? undefined : Math.max(1, Math.ceil(size / 1000)));
  const threadEnv =
    typeof threads === 'number' ? THREAD_VARIABLES.map((variable) => [variable, `${threads}`] as const) : [];
  addEnv(container, { ...Object.fromEntries(threadEnv), ...choices.env }, template !== undefined);
  if (disk) {
    (spec.volumes ??= []).push(diskVolume('nodebench-disk', capabilities));
    (container.volumeMounts ??= []).push({ name: 'nodebench-disk', mountPath: disk });
  }
  const onDisk = spec.volumes
    ?.filter(({ hostPath }) => hostPath?.path.startsWith(NODE_DISK))
    .map((volume) => volume.name);
  const diskPath = disk ?? container.volumeMounts?.find((mount) => onDisk?.includes(mount.name))?.mountPath;
  // In someone's cluster, a real Service or controller could take a pod with their labels for its own.
  const keepsLabels = capabilities.configuresKubelet || !template?.metadata.labels;
  const { metrics, timed, check } = definition;
  return {
    name,
    role,
    spec,
    ...(template && { metadata: { ...template.metadata, ...(!keepsLabels && { labels: undefined }) } }),
    program: {
      container: measured,
      threads,
      repeats,
      disk: diskPath,
      timeoutMs,
      output: { metrics, timed, check },
    },
    objects: ownObjects(workload, spec),
    images: Object.fromEntries(
      containersOf(spec).map((each) => [each.image!, recipeFor(each, workload, setting.images)]),
    ),
    notes: [...(template?.notes ?? []), ...notes, ...(keepsLabels ? [] : ['its labels are left out'])],
  };
}

/** A workload's own variables win. A manifest's do not, since a variant could then change none of them. */
function addEnv(container: V1Container, variables: Record<string, string>, replaces: boolean): void {
  const own = (container.env ?? []).filter(({ name }) => !replaces || !Object.hasOwn(variables, name));
  const added = Object.entries(variables).filter(([name]) => !own.some((variable) => variable.name === name));
  container.env = [...added.map(([name, value]) => ({ name, value: literal(value) })), ...own];
}

function recipeFor(container: V1Container, workload: Workload, images: NamedImages): ImageRecipe {
  const { source, definition, files } = workload;
  const folders = Object.entries(dataFoldersOf(workload)).map(
    ([param, folder]) => [dataPath(param), folder] as const,
  );
  const isOwn =
    container.image === imageOf(workload) && source.kind !== 'manifest' && source.kind !== 'driver';
  const named = isOwn
    ? source.kind === 'image' && images.recipeOf(source.reference)
    : images.recipeOf(container.image!);
  const recipe: ImageRecipe = isOwn
    ? {
        name: definition.name,
        source: named ? named.source : source,
        files: { ...(named && named.files), ...files },
        dataFolders: Object.fromEntries(folders),
      }
    : (named as ImageRecipe);
  // A manifest names a program by its place in the real image, which a `binary` behind that image does not keep.
  const [program, ...rest] = container.command ?? [];
  if (program && recipe.source.kind === 'binary' && basename(program) === basename(recipe.source.path)) {
    container.args = [...rest, ...(container.args ?? [])];
    delete container.command;
  }
  return recipe;
}
