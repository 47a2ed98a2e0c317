import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import type { Runtime } from '../../experiment/runtime.js';
import type { Binary, BinaryOptions, KubernetesBinaryName } from './binary.js';
import { CNI_COMPONENT, ETCD_COMPONENT, kubernetesComponent } from './components.js';
import { obtainNewestPatch } from './newest.js';
import { obtain } from './obtain.js';
import { adoptProgram, findOwnKubernetes, ownBinaries } from './own.js';
import { resolveContainerd, resolveOciRuntime } from './runtime.js';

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
  if (!isMinor) return own ?? (await obtain(kubernetesComponent(name, wanted), options))[0]!;
  const { binary, reason } = own
    ? { binary: own, reason: `from ${options.folder}, which goes before other sources` }
    : await obtainNewestPatch(name, wanted, options);
  options.onProgress?.(`For ${name} ${wanted}, using ${binary.version}: ${reason}`);
  return binary;
}

/** etcd, containerd with its shim and ctr, the OCI runtime, and the CNI plugins ptp, host-local and loopback. */
export async function resolveNodeBinaries(options: BinaryOptions, runtime: Runtime = {}): Promise<Binary[]> {
  return [
    ...((await ownBinaries(ETCD_COMPONENT, options)) ?? (await obtain(ETCD_COMPONENT, options))),
    ...(await resolveContainerd(runtime.containerd, options)),
    ...(await resolveOciRuntime(runtime.oci, options)),
    ...((await ownBinaries(CNI_COMPONENT, options)) ?? (await obtain(CNI_COMPONENT, options))),
  ];
}

/** A user's own kubelet. The result's path is a cached copy, so it always matches the digest. */
export function describeKubeletBinary(path: string, options: BinaryOptions): Promise<Binary> {
  return adoptProgram('kubelet', path, options);
}
