import semver from 'semver';
import { CONTAINERD_PROGRAMS } from '../../experiment/runtime.js';
import type { Architecture, KubernetesBinaryName } from './binary.js';

/** An official download. Addresses lack `https://`, so that they can also follow a mirror's. */
export interface Release {
  address: string;
  checksumAddress: string;
  /** A gzipped tar holding the programs, or else the one program itself. */
  archive: boolean;
}

/** Programs that are released together, and where each source keeps them. */
export interface Component {
  name: string;
  /** A job asked for this version. It is cached apart, or it could become every other job's default. */
  isChosen?: boolean;
  programs: readonly [string, ...string[]];
  /** A semver range. */
  accepts: string;
  /** The version to download when no package offers one. */
  version?: string;
  condaPackage?: string;
  debianPackage?: string;
  /** Tried in turn when the machine's own release has no such version. */
  debianReleases?: readonly string[];
  /** Debian's packages of the libraries that a machine may lack. Such a component keeps its libraries beside it. */
  libraryPackages?: readonly string[];
  release?: (architecture: Architecture) => Release;
}

export const KUBERNETES_RELEASES = 'dl.k8s.io/release';

// Raise one only after that version has run a node: each new runtime has habits of its own.
const ETCD = '3.5.30';
const CONTAINERD = '2.1.9';
const RUNC = '1.4.1';
const CNI_PLUGINS = '1.9.1';

export const CONDA_PACKAGES: Record<KubernetesBinaryName, string> = {
  kubelet: 'kubernetes-node',
  kubectl: 'kubernetes-client',
  'kube-apiserver': 'kubernetes-server',
  'kube-controller-manager': 'kubernetes-server',
  'kube-scheduler': 'kubernetes-server',
};

export function kubernetesComponent(name: KubernetesBinaryName, version: string): Component {
  return {
    name,
    programs: [name],
    accepts: version,
    version,
    condaPackage: CONDA_PACKAGES[name],
    release: (architecture) => {
      const address = `${KUBERNETES_RELEASES}/v${version}/bin/linux/${architecture}/${name}`;
      return { address, checksumAddress: `${address}.sha256`, archive: false };
    },
  };
}

/** By default the first to send container events, which EventedPLEG needs. */
export function containerdComponent(chosen?: string): Component {
  const version = semver.valid(chosen) ?? CONTAINERD;
  return {
    name: 'containerd',
    programs: CONTAINERD_PROGRAMS,
    accepts: chosen ?? '>=1.7',
    isChosen: chosen !== undefined,
    debianPackage: 'containerd',
    // Its builds need no more than glibc 2.34, so each runs on the other releases too.
    debianReleases: ['trixie', 'bookworm', 'forky'],
    version,
    release: (architecture) => {
      // The ordinary build needs a recent glibc; the static one runs on any distribution.
      const file = `containerd-static-${version}-linux-${architecture}.tar.gz`;
      const address = `${githubRelease('containerd/containerd', version)}/${file}`;
      return { address, checksumAddress: `${address}.sha256sum`, archive: true };
    },
  };
}

export const RUNC_COMPONENT: Component = {
  name: 'runc',
  programs: ['runc'],
  accepts: '>=1.1',
  version: RUNC,
  debianPackage: 'runc',
  release: (architecture) => {
    const folder = githubRelease('opencontainers/runc', RUNC);
    const address = `${folder}/runc.${architecture}`;
    return { address, checksumAddress: `${folder}/runc.sha256sum`, archive: false };
  },
};

export const CRUN_COMPONENT: Component = {
  name: 'crun',
  programs: ['crun'],
  accepts: '>=1.8',
  condaPackage: 'crun',
  debianPackage: 'crun',
  libraryPackages: ['libyajl2'],
};

export const ETCD_COMPONENT: Component = {
  name: 'etcd',
  programs: ['etcd'],
  accepts: '>=3.4',
  version: ETCD,
  condaPackage: 'etcd',
  debianPackage: 'etcd-server',
  release: (architecture) => {
    const folder = githubRelease('etcd-io/etcd', ETCD);
    const address = `${folder}/etcd-v${ETCD}-linux-${architecture}.tar.gz`;
    return { address, checksumAddress: `${folder}/SHA256SUMS`, archive: true };
  },
};

export const CNI_COMPONENT: Component = {
  name: 'cni-plugins',
  programs: ['ptp', 'host-local', 'loopback'],
  // Older plugins refuse a network list that says `cniVersion: 1.0.0`.
  accepts: '>=1.0',
  version: CNI_PLUGINS,
  debianPackage: 'containernetworking-plugins',
  release: (architecture) => {
    const file = `cni-plugins-linux-${architecture}-v${CNI_PLUGINS}.tgz`;
    const address = `${githubRelease('containernetworking/plugins', CNI_PLUGINS)}/${file}`;
    return { address, checksumAddress: `${address}.sha256`, archive: true };
  },
};

function githubRelease(repository: string, version: string): string {
  return `github.com/${repository}/releases/download/v${version}`;
}
