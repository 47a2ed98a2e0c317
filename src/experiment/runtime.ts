/** A node's container runtime. What is absent takes its default. */
export interface Runtime {
  /** `runc`, `crun`, or the absolute path of a program. */
  oci?: string;
  /** A version like `1.7` or `2.1.9`, or the absolute path of a folder. */
  containerd?: string;
  /** TOML, without the keys that belong to a host. */
  config?: string;
}

/** As results name them. The last is for a user's program that is named after neither. */
export const OCI_RUNTIMES: readonly string[] = ['runc', 'crun', 'oci-runtime'];
export const CONTAINERD_PROGRAMS = ['containerd', 'containerd-shim-runc-v2', 'ctr'] as const;
export const RUNTIME_PROGRAMS: readonly string[] = [...CONTAINERD_PROGRAMS, ...OCI_RUNTIMES];
