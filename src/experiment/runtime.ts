/** A node's container runtime. What is absent takes its default. */
export interface Runtime {
  /** `runc`, `crun`, or the absolute path of a program. */
  oci?: string;
  /** A version like `1.7` or `2.1.9`, or the absolute path of a folder. */
  containerd?: string;
  /** TOML, without the keys that belong to a host. */
  config?: string;
}
