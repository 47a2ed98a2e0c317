import type { Host } from '../../host/host.js';

/** It has its service account already, which a new namespace would have to wait for. */
export const KIND_NAMESPACE = 'default';

/** A kind cluster of one node. The user's own kubeconfig never hears of it. */
export interface KindCluster {
  node: Pick<Host, 'name' | 'run'>;
  kubeconfig: string;
  loadImage(archivePath: string): Promise<void>;
  copyIn(localPath: string, nodePath: string): Promise<void>;
  delete(): Promise<void>;
}
