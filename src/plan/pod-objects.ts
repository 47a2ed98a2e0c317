import { isUtf8 } from 'node:buffer';
import type { V1PodSpec } from '@kubernetes/client-node';
import { digestOf } from '../base/digest.js';
import { mapValues } from '../base/record.js';
import type { KubeObject } from '../job/manifests.js';
import type { WorkloadObject } from '../workload/objects.js';
import { referencesIn, summaryOf, type ObjectSummary } from '../workload/pod-checks.js';
import type { Workload } from '../workload/workload.js';

export function knownObjects(workload: Workload): ObjectSummary[] {
  return objectsOf(workload).map(summaryOf);
}

/**
 * The ConfigMaps and Secrets that the pod uses, renamed here and in its spec: two workloads' namesakes must differ,
 * and so must ours and those that an existing namespace holds.
 */
export function ownObjects(workload: Workload, spec: V1PodSpec): KubeObject[] {
  const all = objectsOf(workload);
  const used = new Map<string, KubeObject>();
  for (const { kind, holder, nameKey } of referencesIn(spec)) {
    const object = all.find((each) => each.kind === kind && each.metadata.name === holder[nameKey]);
    const name = (holder[nameKey] =
      `nodebench-${digestOf(workload.id).slice(-8)}-${String(holder[nameKey])}`);
    if (object) used.set(`${kind}/${name}`, { ...object, metadata: { name } });
  }
  return [...used.values()];
}

/** The job's first, so that they stand in for the manifest's of the same name. */
function objectsOf({ objects, source }: Workload): KubeObject[] {
  return [...objects.map(asManifest), ...(source.kind === 'manifest' ? source.template.objects : [])];
}

function asManifest({ kind, name, mountPath, values }: WorkloadObject): KubeObject {
  const isSecret = kind === 'Secret';
  // The kubelet makes variables of a ConfigMap's `data` alone, and only `binaryData` keeps a file's every byte.
  const isText = !isSecret && (!mountPath || Object.values(values).every((value) => isUtf8(value)));
  const data = mapValues(values, (value) => value.toString(isText ? 'utf8' : 'base64'));
  return { apiVersion: 'v1', kind, metadata: { name }, [isSecret || isText ? 'data' : 'binaryData']: data };
}
