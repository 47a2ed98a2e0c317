export type Architecture = 'amd64' | 'arm64';

export type KubernetesBinaryName =
  'kubelet' | 'kube-apiserver' | 'kubectl' | 'kube-controller-manager' | 'kube-scheduler';

export interface Binary {
  name: string;
  /** An executable file in the cache. */
  path: string;
  /** Exact, without a leading `v`. */
  version: string;
  /** `sha256:...` */
  digest: string;
}

export interface BinaryOptions {
  /** Of the Linux machine that will run the binaries. */
  architecture: Architecture;
  /** The user's own binaries, which come before every other source. */
  folder?: string;
  /** Stands in for the official download hosts. Default: NODEBENCH_MIRROR. */
  mirror?: string;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** Whether this machine can run Linux programs of that architecture. */
export function runsHere(architecture: string): boolean {
  return process.platform === 'linux' && architecture === (process.arch === 'x64' ? 'amd64' : process.arch);
}
