import { basename } from 'node:path';
import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import type { Binary, BinaryOptions, KubernetesBinaryName } from './binary.js';
import { kubernetesComponent, NODE_COMPONENTS, type Component } from './components.js';
import { obtainNewestPatch } from './newest.js';
import { obtain } from './obtain.js';
import { adoptProgram, findOwnKubernetes, ownPrograms } from './own.js';

export type { Architecture, Binary, BinaryOptions, KubernetesBinaryName } from './binary.js';

/** `version` is exact, like `1.34.3` or `1.35.0-rc.1`, or like `1.33` for the newest patch available. */
export async function resolveKubernetesBinary(
  name: KubernetesBinaryName,
  version: string,
  options: BinaryOptions,
): Promise<Binary> {
  const wanted = version.trim().replace(/^v/i, '');
  const isMinor = /^\d+\.\d+$/.test(wanted);
  if (!semver.valid(isMinor ? `${wanted}.0` : wanted)) {
    throw new NodebenchError('input', `${JSON.stringify(version)} is not a Kubernetes version.`, {
      hint: 'Write a release such as 1.34.3, or 1.34 for its newest patch.',
    });
  }
  const own = await findOwnKubernetes(name, wanted, options);
  if (own) return own;
  const [binary] = isMinor
    ? await obtainNewestPatch(name, wanted, options)
    : await obtain(kubernetesComponent(name, wanted), options);
  return binary!;
}

/** etcd, containerd with its shim and ctr, runc, and the CNI plugins ptp, host-local and loopback. */
export async function resolveNodeBinaries(options: BinaryOptions): Promise<Binary[]> {
  const binaries: Binary[] = [];
  for (const component of NODE_COMPONENTS) binaries.push(...(await resolveComponent(component, options)));
  return binaries;
}

/** A user's own kubelet. The result's path is a cached copy, so it always matches the digest. */
export function describeKubeletBinary(path: string, options: BinaryOptions): Promise<Binary> {
  return adoptProgram('kubelet', path, options);
}

async function resolveComponent(component: Component, options: BinaryOptions): Promise<Binary[]> {
  const own = await ownPrograms(component, options);
  if (own.length === 0) return obtain(component, options);
  return Promise.all(own.map((path) => adoptProgram(basename(path), path, options)));
}
