// Shell for the inside of a kind node. The paths and units are those of images/base in kubernetes-sigs/kind.

export const KUBELET_CONFIG = '/var/lib/kubelet/config.yaml';
export const IMAGE_KUBELET = '/usr/bin/kubelet.image';

/**
 * Sets the image's kubelet aside, and stops systemd from hiding a crash behind a restart. kubeadm before 1.35 passes
 * a flag that later kubelets refuse. It only shielded the pause image from a collection that kind turns off.
 */
export const PREPARE = `
ln /usr/bin/kubelet ${IMAGE_KUBELET}
sed -i -E 's/ ?--pod-infra-container-image=[^ "]*//' /var/lib/kubelet/kubeadm-flags.env
printf '[Service]\\nRestart=no\\n' >/etc/systemd/system/kubelet.service.d/90-nodebench.conf
systemctl daemon-reload`;

/**
 * Arguments: the kubelet to run, then its variables and its flags, each list quoted for a shell. A launcher adds those
 * to what the unit passes. Its configuration comes on stdin.
 */
export const RESTART_KUBELET = `
systemctl stop kubelet
rm -f /var/lib/kubelet/cpu_manager_state /var/lib/kubelet/memory_manager_state
cat >${KUBELET_CONFIG}
chmod 755 "$1"
rm -f /usr/bin/kubelet
if [ -z "$2$3" ]; then
  ln -s "$1" /usr/bin/kubelet
else
  printf '#!/bin/sh\\nexec env %s %s "$@" %s\\n' "$2" "$1" "$3" >/usr/bin/kubelet
  chmod 755 /usr/bin/kubelet
fi
systemctl start kubelet`;

/** The kubelet answers requests before its CPU manager starts, and the manager may yet refuse its settings. */
export const KUBELET_STATE = `
if ! systemctl is-active --quiet kubelet; then echo ended
elif [ -f /var/lib/kubelet/cpu_manager_state ]; then echo started
fi`;

/** What the kubelet has logged since this last ran. */
export const KUBELET_LOG =
  'journalctl --identifier kubelet --output cat --no-pager --cursor-file /run/nodebench-cursor';

/**
 * Argument: a CPU list. Confines the daemons and every pod that is there now, by cpuset and never by affinity,
 * which containers would inherit. The CPU manager rewrites a container's cpuset but not its pod's, which bounds it.
 */
export const CONFINE = `
for group in /sys/fs/cgroup/init.scope /sys/fs/cgroup/system.slice /sys/fs/cgroup/kubelet.slice/kubelet.service \\
  $(find /sys/fs/cgroup/kubelet.slice -type d -name 'kubelet-kubepods*-pod*.slice'); do
  systemctl set-property --runtime "\${group##*/}" AllowedCPUs="$1"
  if [ "$(cat "$group/cpuset.cpus.effective")" != "$1" ]; then
    echo "$group is not confined to CPUs $1. A rootless engine needs the cpuset controller delegated to it." >&2
    exit 1
  fi
done`;

/** In the lines that `parseNodeUsage` reads. */
export const DAEMON_USAGE = `
cd /sys/fs/cgroup/kubelet.slice/kubelet.service
sed 's/^/kubelet /' cpu.stat memory.stat
cd ../../system.slice/containerd.service
sed 's/^/runtime /' cpu.stat memory.stat`;
