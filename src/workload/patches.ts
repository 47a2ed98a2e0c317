import type { V1PodSpec } from '@kubernetes/client-node';
import { isRecord, mapValues } from '../base/record.js';
import type { PodPatches } from '../job/pod-keys.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import { shapeProblem } from '../kube/shape.js';
import { normalised } from './pod-checks.js';

/** What identifies an item of a list that Kubernetes merges; the first that all items have. */
const MERGE_KEYS = ['mountPath', 'containerPort', 'name'];

/** The keys `resources` and `pod` of one place in a file. */
export interface Patch extends PodPatches {
  /** An input error at one of those keys. */
  errorAt(path: KeyPath, message: string, hint?: string): Error;
}

export async function readPatch(
  { resources, pod }: PodPatches,
  file: YamlFile,
  path: KeyPath,
): Promise<Patch> {
  const errorAt: Patch['errorAt'] = (at, ...problem) => file.errorAt([...path, ...at], ...problem);
  if (pod && 'spec' in pod)
    throw errorAt(['pod', 'spec'], "pod is a patch of the pod's spec itself.", 'Leave out `spec:`.');
  const problem = pod && (await shapeProblem('V1PodSpec', pod));
  if (problem) throw errorAt(['pod', ...problem.path], problem.message, problem.hint);
  const { requests, limits } = resources ?? {};
  const sides = Object.entries({ requests, limits }).filter(([, amounts]) => amounts !== undefined);
  return { resources: sides.length > 0 ? Object.fromEntries(sides) : undefined, pod, errorAt };
}

export function patched(spec: V1PodSpec, container: string, { resources, pod = {} }: PodPatches): V1PodSpec {
  return normalised(
    merge(merge(spec, pod), resources ? { containers: [{ name: container, resources }] } : {}) as object,
  );
}

/** A strategic merge patch, as far as a pod's spec needs one. Nulls stay for the caller to drop. */
function merge(base: unknown, patch: unknown): unknown {
  if (isRecord(base) && isRecord(patch))
    return { ...base, ...mapValues(patch, (value, key) => merge(base[key], value)) };
  if (!Array.isArray(base) || !Array.isArray(patch) || patch.length === 0) return patch;
  const items = [...(base as unknown[]), ...(patch as unknown[])];
  const key = MERGE_KEYS.find((candidate) => items.every((item) => isRecord(item) && candidate in item));
  if (!key) return patch;
  const merged = new Map<unknown, unknown>();
  for (const item of items as Record<string, unknown>[])
    merged.set(item[key], merge(merged.get(item[key]), item));
  return [...merged.values()];
}
