import type { KeyPath } from '../job/yaml-file.js';
import type { Manifest } from '../job/manifests.js';

export interface AddonImage {
  /** In full, as the runtime knows it: `docker.io/library/busybox:latest`. */
  name: string;
  source: { kind: 'registry'; reference: string } | { kind: 'archive'; path: string };
}

/** One version of an add-on, read and checked. */
export interface Addon {
  name: string;
  /** Its entry in the job file. */
  key: KeyPath;
  version: string;
  /** The Kubernetes versions that its channel allows, as a semver range. */
  supports: string | undefined;
  manifests: Manifest[];
  images: AddonImage[];
  advertises: string[];
  timeoutMs: number;
  takesExclusiveCpus: boolean;
  reachesHost: boolean;
}

/** What pods take from the node. */
export interface Footprint {
  pods: number;
  millicores: number;
  memoryBytes: number;
}

/** All the add-ons of one variant. */
export interface AddonSet extends Footprint {
  addons: Addon[];
  /** Their objects, each once, in the order they are applied. */
  manifests: Manifest[];
}
