import semver from 'semver';
import {
  describeKubeletBinary,
  resolveKubernetesBinary,
  type BinaryOptions,
} from '../../cluster/binaries/resolve.js';
import type { JobSpec } from '../../job/schema.js';
import type { Component } from '../../result/format.js';
import { isRelease } from '../../pods/versions.js';
import type { VariantSetup } from '../testbed.js';
import type { KindCluster } from '../../provider/kind/cluster.js';
import { IMAGE_KUBELET } from './node-scripts.js';

export interface InstalledKubelet {
  /** In the node. */
  path: string;
  component: Component;
}

/** The image decides the API server, which must be no older than any released kubelet. */
export async function defaultNodeImage(
  { variants, kubernetes }: JobSpec,
  options: BinaryOptions,
): Promise<string> {
  const named = variants
    .filter(({ kubeletBinary }) => !kubeletBinary)
    .map((variant) => variant.kubernetes ?? kubernetes);
  const exact: string[] = [];
  for (const version of new Set(named.length > 0 ? named : [kubernetes]))
    exact.push(semver.valid(version) ?? (await resolveKubernetesBinary('kubelet', version, options)).version);
  return `kindest/node:v${semver.rsort(exact)[0]}`;
}

/** Uses the image's kubelet for variants of its version, and copies in any other. By variant name. */
export async function installKubelets(
  cluster: KindCluster,
  imageVersion: string,
  variants: readonly VariantSetup[],
  options: BinaryOptions,
): Promise<Record<string, InstalledKubelet>> {
  const installed: Record<string, InstalledKubelet> = {};
  for (const { name, kubernetes, kubeletBinary } of variants) {
    if (!kubeletBinary && isRelease(imageVersion, kubernetes)) {
      installed[name] = { path: IMAGE_KUBELET, component: { version: imageVersion } };
      continue;
    }
    const binary = await (kubeletBinary
      ? describeKubeletBinary(kubeletBinary, options)
      : resolveKubernetesBinary('kubelet', kubernetes, options));
    const path = `/usr/bin/kubelet.${binary.digest.slice(-12)}`;
    if (!Object.values(installed).some((kubelet) => kubelet.path === path))
      await cluster.copyIn(binary.path, path);
    installed[name] = { path, component: { version: binary.version, digest: binary.digest } };
  }
  return installed;
}
