import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { parseMillicores } from '../base/quantity.js';
import { invocationOf } from '../workload/command-line.js';
import { patched } from '../workload/patches.js';
import type { Workload } from '../workload/workload.js';

export const CONTAINER_NAME = 'main';

/** For a workload that does not size itself. */
export interface PodSize {
  millicores: number;
  /** A Guaranteed pod has limits equal to its requests; a Burstable one has no CPU limit. */
  qos: 'Guaranteed' | 'Burstable';
  memoryBytes?: number;
  args?: string[];
}

export function imageOf({ id }: Workload): string {
  return `<image of ${id}>`;
}

/** The manifest's pod, or one of a single container, with the workload's plain keys applied. */
export function basePod(workload: Workload, size: PodSize): { spec: V1PodSpec; container: string } {
  const { source, patches, objects, cpus } = workload;
  const template = source.kind === 'manifest' ? source.template : undefined;
  const { container, spec } = template ?? {
    container: CONTAINER_NAME,
    spec: { containers: [{ name: CONTAINER_NAME, image: imageOf(workload) }] },
  };
  // Whoever writes requests or limits for a resource means what Kubernetes would make of them alone.
  const isWritten = (resource: string): boolean =>
    template !== undefined ||
    patches.some(
      ({ resources, pod }) =>
        pod?.resources !== undefined || { ...resources?.requests, ...resources?.limits }[resource],
    );
  const millicores = template && cpus !== undefined ? parseMillicores(cpus) : size.millicores;
  const cpu = cpus !== undefined || !isWritten('cpu') ? `${millicores}m` : undefined;
  const hasMemory = (template && workload.statesMemory) || !isWritten('memory');
  const fixed = {
    ...(hasMemory && { memory: `${size.memoryBytes ?? workload.memoryBytes}` }),
    ...workload.resources,
  };
  const { command, args, env } = invocationOf(workload);
  const mounted = objects.filter(({ mountPath }) => mountPath);
  // An object that the manifest names itself is given only where the manifest says.
  const isNamed = (name: string): boolean => JSON.stringify(spec).includes(`:${JSON.stringify(name)}`);
  const variables = objects.filter(({ mountPath, name }) => !mountPath && !(template && isNamed(name)));
  const written = spec.containers.find(({ name }) => name === container) as V1Container;
  const own = {
    name: container,
    ...(command && { command, args: null }),
    ...((size.args ?? args) && { args: size.args ?? args }),
    ...(Object.keys(env).length > 0 && {
      env: Object.entries(env).map(([name, value]) => ({ name, value, valueFrom: null })),
    }),
    ...(mounted.length > 0 && {
      volumeMounts: mounted.map(({ kind, name, mountPath }) => ({
        name: volumeName(kind, name),
        mountPath,
        readOnly: true,
      })),
    }),
    envFrom: [
      ...(written.envFrom ?? []),
      ...variables.map(({ kind, name }) => ({
        [kind === 'Secret' ? 'secretRef' : 'configMapRef']: { name },
      })),
    ],
  };
  const volumes = mounted.map(({ kind, name }) => ({
    name: volumeName(kind, name),
    ...(kind === 'Secret' ? { secret: { secretName: name } } : { configMap: { name } }),
  }));
  const resources = {
    requests: { ...(cpu && { cpu }), ...fixed },
    limits: { ...(cpu && size.qos === 'Guaranteed' && { cpu }), ...fixed },
  };
  return {
    container,
    spec: patched(spec, container, {
      resources,
      pod: { containers: [own], ...(volumes.length > 0 && { volumes }) },
    }),
  };
}

function volumeName(kind: string, name: string): string {
  return `nodebench-${kind.toLowerCase()}-${name}`;
}
