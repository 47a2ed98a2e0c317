import { isUtf8 } from 'node:buffer';
import type { V1Container, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { digestOf } from '../base/digest.js';
import { mapValues } from '../base/record.js';
import type { PodPlan } from '../experiment/experiment.js';
import { THREAD_VARIABLES } from '../experiment/facts.js';
import type { ImageRecipe } from '../experiment/image-recipe.js';
import type { KubeObject } from '../job/manifests.js';
import { dataFoldersOf, dataPath, invocationOf, literal } from '../workload/command-line.js';
import type { Workload } from '../workload/load.js';
import type { WorkloadObject } from '../workload/objects.js';

export const CONTAINER_NAME = 'main';

/** A pod before its placement is worked out, with what it needs in the cluster. */
export interface PodDraft extends Omit<PodPlan, 'probed'> {
  objects: KubeObject[];
  images: Record<string, ImageRecipe>;
}

export interface PodChoices {
  role: PodPlan['role'];
  millicores: number;
  /** A Guaranteed pod has limits equal to its requests; a Burstable one has no CPU limit. */
  qos: 'Guaranteed' | 'Burstable';
  memoryBytes?: number;
  threads?: number | 'auto' | undefined;
  env?: Record<string, string> | undefined;
  args?: string[];
  repeats?: boolean;
}

export function draftPod(workload: Workload, choices: PodChoices): PodDraft {
  const { name, definition, source, files, timeoutMs } = workload;
  const { role, millicores, repeats } = choices;
  if (source.kind === 'pod-starts') throw new TypeError(`${name} is no program.`);
  // Thread pools that size themselves see the cpuset, which differs between variants; so we size them.
  const threads = choices.threads ?? workload.threads ?? Math.ceil(millicores / 1000);
  const threadEnv =
    threads === 'auto' ? [] : THREAD_VARIABLES.map((variable) => [variable, `${threads}`] as const);
  const { command, args, env } = invocationOf(workload);
  const variables = { ...Object.fromEntries(threadEnv), ...mapValues(choices.env ?? {}, literal), ...env };
  const container: V1Container = {
    name: CONTAINER_NAME,
    image: imageOf(workload),
    command,
    args: choices.args ?? args,
    env: Object.entries(variables).map(([variable, value]) => ({ name: variable, value })),
    resources: resourcesOf(workload, choices),
  };
  const spec: V1PodSpec = { containers: [container] };
  const folders = Object.entries(dataFoldersOf(workload)).map(
    ([param, folder]) => [dataPath(param), folder] as const,
  );
  const { metrics, check } = definition;
  return {
    name,
    role,
    spec,
    program: { container: container.name, threads, repeats, timeoutMs, output: { metrics, check } },
    objects: workload.objects.map((object) =>
      attachObject(spec, container, object, objectName(workload, object.name)),
    ),
    images: {
      [container.image!]: { name: definition.name, source, files, dataFolders: Object.fromEntries(folders) },
    },
  };
}

export function imageOf({ id }: Workload): string {
  return `<image of ${id}>`;
}

function resourcesOf(
  workload: Workload,
  { qos, millicores, memoryBytes }: PodChoices,
): V1ResourceRequirements {
  const cpu = `${millicores}m`;
  const fixed = { memory: `${memoryBytes ?? workload.memoryBytes}`, ...workload.resources };
  return { requests: { cpu, ...fixed }, limits: qos === 'Guaranteed' ? { cpu, ...fixed } : fixed };
}

/** Two workloads' namesakes must differ, and so must ours and those that an existing namespace holds. */
export function objectName({ id }: Workload, name: string): string {
  return `nodebench-${digestOf(id).slice(-8)}-${name}`;
}

/** Gives the container this object, as a folder or as variables. */
function attachObject(
  spec: V1PodSpec,
  container: V1Container,
  { kind, mountPath, values }: WorkloadObject,
  name: string,
): KubeObject {
  const isSecret = kind === 'Secret';
  if (mountPath) {
    (spec.volumes ??= []).push(
      isSecret ? { name, secret: { secretName: name } } : { name, configMap: { name } },
    );
    (container.volumeMounts ??= []).push({ name, mountPath, readOnly: true });
  } else (container.envFrom ??= []).push(isSecret ? { secretRef: { name } } : { configMapRef: { name } });
  // The kubelet makes variables of a ConfigMap's `data` alone, and only `binaryData` keeps a file's every byte.
  const isText = !isSecret && (!mountPath || Object.values(values).every((value) => isUtf8(value)));
  const data = mapValues(values, (value) => value.toString(isText ? 'utf8' : 'base64'));
  return { apiVersion: 'v1', kind, metadata: { name }, [isSecret || isText ? 'data' : 'binaryData']: data };
}
