import { isDeepStrictEqual } from 'node:util';
import { groupKindOf, manifestError, type KubeObject, type Manifest } from '../job/manifests.js';
import { makesPods } from './pod-templates.js';

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

/** Namespaces and CRDs, which other objects cannot exist without. */
export function isFoundation(object: KubeObject): boolean {
  return ['Namespace', CRD].includes(groupKindOf(object));
}

/** Each object once, after all that it may depend on. Objects are removed in the reverse order. */
export function inDependencyOrder(manifests: readonly Manifest[]): Manifest[] {
  const distinct = new Map<string, Manifest>();
  for (const manifest of manifests) {
    const { name, namespace } = manifest.object.metadata;
    const key = [groupKindOf(manifest.object), namespace || 'default', name].join('/');
    const first = distinct.get(key);
    if (!first) distinct.set(key, manifest);
    else if (!isDeepStrictEqual(first.object, manifest.object))
      throw manifestError(manifest, `is defined differently at ${first.place}.`, 'Keep one of the two.');
  }
  return [...distinct.values()].sort((a, b) => stageOf(a.object) - stageOf(b.object));
}

function stageOf(object: KubeObject): number {
  const groupKind = groupKindOf(object);
  if (isFoundation(object)) return 0;
  // A binding is accepted before its role and account exist.
  if (groupKind === 'ServiceAccount' || groupKind.endsWith('.rbac.authorization.k8s.io')) return 1;
  if (makesPods(object)) return 3;
  // Last, so that they cannot block the pods that would serve them.
  if (/\.(admissionregistration|apiregistration)\.k8s\.io$/.test(groupKind)) return 5;
  // Custom resources go while their operator still runs, since it holds their finalizers.
  const isBuiltIn = /^\w+(\.\w+|\.(node|scheduling|storage|networking|resource)\.k8s\.io)?$/.test(groupKind);
  return isBuiltIn ? 2 : 4;
}
