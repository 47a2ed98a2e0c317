/** Names and places inside the node. They are the same in every run, so that runs' configurations compare. */
export const NODE_NAME = 'nodebench';
export const TRIAL_NAMESPACE = 'nodebench';
// From a range reserved for documentation; it exists only in the node's own network namespace.
export const NODE_ADDRESS = '192.0.2.1';
export const API_PORT = 6443;
export const NODE_ROOT = '/run/nodebench';
/** A folder of the host's disk, where all else in the node is in memory. */
export const NODE_DISK = `${NODE_ROOT}/disk`;
export const CONTAINERD_SOCKET = '/run/containerd/containerd.sock';
export const CONTAINERD_DEBUG_SOCKET = '/run/containerd/debug.sock';
/** containerd serves no metrics unless configured to. This is the port of its documentation, and of our node. */
export const CONTAINERD_METRICS_PORT = 1338;
/** Starts the name of a node's folder, cgroups and systemd scope. */
export const NODE_PREFIX = 'nodebench-node-';

export function nodeFile(name: string): string {
  return `${NODE_ROOT}/files/${name}`;
}
