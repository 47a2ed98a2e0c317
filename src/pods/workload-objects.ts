import { isUtf8 } from 'node:buffer';
import type { V1ConfigMap, V1PodSpec, V1Secret } from '@kubernetes/client-node';
import { mapValues } from '../base/record.js';
import type { WorkloadObject } from '../workload/objects.js';
import { OWNER_LABELS } from './pod-spec.js';

/** An object under its name in the cluster, where two workloads' namesakes must differ. */
export interface NamedObject {
  object: WorkloadObject;
  name: string;
}

export function objectManifest({ object, name }: NamedObject): V1ConfigMap | V1Secret {
  const { kind, mountPath } = object;
  const values = object.values();
  // The kubelet makes variables of a ConfigMap's `data` alone, and only `binaryData` keeps a file's every byte.
  const isText =
    kind === 'ConfigMap' && (!mountPath || Object.values(values).every((value) => isUtf8(value)));
  return {
    apiVersion: 'v1',
    kind,
    metadata: { name, labels: OWNER_LABELS },
    immutable: true,
    [kind === 'Secret' || isText ? 'data' : 'binaryData']: mapValues(values, (value) =>
      value.toString(isText ? 'utf8' : 'base64'),
    ),
  };
}

/** Gives the pod's container these objects, as folders and as variables. */
export function withObjects(spec: V1PodSpec, objects: readonly NamedObject[]): V1PodSpec {
  if (objects.length === 0) return spec;
  const mounted = objects.filter(({ object }) => object.mountPath);
  const volumes = mounted.map(({ object, name }) =>
    object.kind === 'Secret' ? { name, secret: { secretName: name } } : { name, configMap: { name } },
  );
  const mounts = mounted.map(({ object, name }) => ({ name, mountPath: object.mountPath!, readOnly: true }));
  const envFrom = objects
    .filter(({ object }) => !object.mountPath)
    .map(({ object, name }) =>
      object.kind === 'Secret' ? { secretRef: { name } } : { configMapRef: { name } },
    );
  const result = structuredClone(spec);
  const container = result.containers[0]!;
  result.volumes = [...(spec.volumes ?? []), ...volumes];
  container.volumeMounts = [...(container.volumeMounts ?? []), ...mounts];
  container.envFrom = envFrom;
  return result;
}
