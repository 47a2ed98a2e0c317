import { availableParallelism } from 'node:os';
import { execaSync } from 'execa';
import { requireUsableHost } from '../../src/cluster/preflight.js';
import { localHost } from '../../src/host/local.js';

export const NONE = { name: 'none', kubelet: { cpuManagerPolicy: 'none' } };
export const STATIC = { name: 'static', kubelet: { cpuManagerPolicy: 'static' } };
export const TINY_WORKLOAD = { name: 'npb-cg', params: { class: 'S' }, cpus: 1 };

export function requirePinning({ skip }) {
  skip(process.platform !== 'linux' || availableParallelism() < 2, 'pinning needs Linux and 2 CPUs');
}

/** Skips the test, saying why, where no kubelet can run. With NODEBENCH_REQUIRE_NODE it fails instead. */
export async function requireNode(context) {
  try {
    if (process.platform !== 'linux') throw new Error('A node needs Linux.');
    await requireUsableHost(localHost);
  } catch (error) {
    if (process.env.NODEBENCH_REQUIRE_NODE) throw error;
    context.skip(error.message);
  }
}

/** Prints all that a node could leave on a host, for comparing before with after. */
export const HOST_STATE_SCRIPT = `
cd /proc/sys
grep -s . vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_max* \\
  kernel/hostname net/ipv4/ip_forward
cut -d' ' -f5 /proc/self/mountinfo
ls /sys/class/net
cat /proc/net/ip_tables_names 2>/dev/null
find /sys/fs/cgroup -type d \\( -name 'nodebench*' -o -name 'kubepods*' -o -name 'k8s.io' \\) 2>/dev/null
ls -d /tmp/nodebench-node-* /var/lib/kubelet /var/lib/cni /var/lib/containerd /var/lib/etcd /var/log/pods \\
  /var/log/containers /run/containerd /run/nodebench /run/netns /opt/containerd /etc/cni /usr/libexec/kubernetes 2>/dev/null
grep -hsE '^(kube|etcd|containerd|pause)' /proc/[0-9]*/comm | sort
true`;

export function hostState() {
  return execaSync('sh', ['-c', HOST_STATE_SCRIPT]).stdout;
}
