import type { V1PodSpec, V1Volume } from '@kubernetes/client-node';
import { NODE_DISK } from '../cluster/layout.js';
import { containersOf } from '../experiment/pod-resources.js';
import type { Capabilities } from '../experiment/target.js';

/** Fields that need something which a lone node does not have. */
const DROPPED_FIELDS = {
  'the pod is bound to the measured node': [
    'nodeName',
    'nodeSelector',
    'affinity',
    'topologySpreadConstraints',
    'schedulingGates',
  ],
  'no such object is there': [
    'priorityClassName',
    'priority',
    'runtimeClassName',
    'overhead',
    'serviceAccountName',
    'serviceAccount',
    'imagePullSecrets',
  ],
  'no controller sets them': ['readinessGates'],
} satisfies Record<string, (keyof V1PodSpec)[]>;
const LOCAL_VOLUMES = ['name', 'emptyDir', 'configMap', 'secret', 'downwardAPI', 'projected', 'hostPath'];

export interface Adaptation {
  /** What was changed or cannot be honoured, each as a clause. */
  notes: string[];
  /** Why it cannot run at all. */
  refusal?: { path: (string | number)[]; message: string; hint: string };
}

/** Changes a pod in place, to what can run on the measured node. */
export function adaptPod(spec: V1PodSpec, capabilities: Capabilities): Adaptation {
  const notes: string[] = [];
  for (const [reason, fields] of Object.entries(DROPPED_FIELDS)) {
    const given = fields.filter((field) => spec[field] !== undefined);
    for (const field of given) delete spec[field];
    if (given.length > 0) notes.push(`${given.join(', ')} left out, as ${reason}`);
  }
  if (spec.automountServiceAccountToken) notes.push('it gets no service account token');
  for (const container of containersOf(spec)) {
    const hostPorts = container.ports?.filter(({ hostPort }) => hostPort && !spec.hostNetwork) ?? [];
    if (container.tty) notes.push(`container ${container.name} gets no terminal`);
    if (hostPorts.length > 0) notes.push(`container ${container.name} gets no hostPort`);
    delete container.tty;
    for (const port of hostPorts) delete port.hostPort;
  }
  if (spec.resourceClaims)
    return {
      notes,
      refusal: {
        path: ['resourceClaims'],
        message: 'no scheduler runs to allocate resource claims.',
        hint: 'Ask for an extended resource.',
      },
    };
  for (const [index, volume] of (spec.volumes ?? []).entries()) {
    const { name, persistentVolumeClaim, ephemeral, projected, hostPath, emptyDir } = volume;
    const foreign = Object.keys(volume).find((key) => !LOCAL_VOLUMES.includes(key));
    const needsAccount = projected?.sources?.some(({ serviceAccountToken }) => serviceAccountToken);
    if (persistentVolumeClaim ?? ephemeral) {
      spec.volumes![index] = diskVolume(name, capabilities);
      notes.push(`volume ${name} is an empty folder on the node's disk`);
    } else if (foreign ?? needsAccount) {
      const message = `volume ${name} needs ${foreign ? `a driver for ${foreign}` : 'a service account'}, which the node does not have.`;
      return {
        notes,
        refusal: {
          path: ['volumes', index],
          message,
          hint: 'Put an emptyDir, a ConfigMap or a claim in its place.',
        },
      };
    } else if (hostPath)
      notes.push(`volume ${name} is the machine's own ${hostPath.path}, and what is written there stays`);
    else if (emptyDir && !emptyDir.medium && capabilities.ownsNode) notes.push(`volume ${name} is in memory`);
  }
  return { notes };
}

/** The embedded node keeps an emptyDir in memory, so there a disk is a folder of the host. */
export function diskVolume(name: string, { ownsNode }: Capabilities): V1Volume {
  return ownsNode
    ? { name, hostPath: { path: `${NODE_DISK}/${name}`, type: 'Directory' } }
    : { name, emptyDir: {} };
}
