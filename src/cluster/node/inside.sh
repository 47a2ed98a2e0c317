#!/bin/sh
# The node's side, run in its namespaces: inside.sh FOLDER CPUS
# It builds the node's private view of the machine, then runs the commands that arrive on stdin.
set -eu
folder=$1 cpus=$2
root=/run/nodebench
# shellcheck source=src/cluster/node/cgroups.sh
. "$folder/files/cgroups.sh"
# shellcheck source=src/cluster/node/commands.sh
. "$folder/files/commands.sh"

# All that the node writes is in memory and vanishes with it. Its files are bound in first, because the
# mounts that follow may hide the folders they live in.
mount_private_folders() {
  mkdir "$folder/root"
  mount -t tmpfs -o mode=0700,size=80% nodebench "$folder/root"
  cd "$folder/root"
  mkdir files logs pids tmp sysctls
  for file in ../files/*; do
    : >"files/${file##*/}"
    mount --bind "$file" "files/${file##*/}"
  done
  # runc 1.2 and later run themselves again through an overlay of their folder, which shows no bind mounts.
  umount files/runc
  install ../files/runc files/runc
  for shared in /run /var/lib /var/log; do mount -t tmpfs -o mode=0755,size=80% nodebench "$shared"; done
  mkdir "$root"
  mount --no-canonicalize --rbind . "$root"
  cd "$root"
}

# The kubelet insists on these host-wide values. Shown a private copy, it leaves the real ones alone.
mask_sysctls() {
  # A pod with a user namespace may mount /proc only while one mount of it has nothing hidden.
  mkdir proc
  mount -t proc proc proc
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    path=${setting%=*}
    echo "${setting#*=}" >"sysctls/${path##*/}"
    if [ -f "/proc/sys/$path" ]; then mount --bind "sysctls/${path##*/}" "/proc/sys/$path"; fi
  done
}

# The kubelet ignores its cpuset, and would hand out any CPU that is online.
mask_other_cpus() {
  echo "$cpus" >sysctls/online
  mount --bind sysctls/online /sys/devices/system/cpu/online
}

# Mounted anew, each hierarchy starts at the node's own subtree.
mount_own_cgroups() {
  if is_cgroup_v2; then
    umount --lazy /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    delegate_controllers /sys/fs/cgroup
    hierarchies=/sys/fs/cgroup cpu=/sys/fs/cgroup cpuset=/sys/fs/cgroup
    return
  fi
  table=$(v1_hierarchies)
  umount --lazy /sys/fs/cgroup
  mount -t tmpfs -o mode=0755 nodebench /sys/fs/cgroup
  hierarchies='' cpu=/sys/fs/cgroup/cpu cpuset=/sys/fs/cgroup/cpuset
  while read -r mount_point controllers _; do
    mkdir "$mount_point"
    mount -t cgroup -o "$controllers" cgroup "$mount_point"
    hierarchies="$hierarchies $mount_point"
    case $controllers in *,*)
      for alias in $(echo "$controllers" | tr , ' '); do
        [ -e "/sys/fs/cgroup/$alias" ] || ln -s "$mount_point" "/sys/fs/cgroup/$alias"
      done
      ;;
    esac
  done <<TABLE
$table
TABLE
}

mount_private_folders
mask_sysctls
if [ -n "$cpus" ]; then mask_other_cpus; fi
mount_own_cgroups
mount --make-rshared /
echo nodebench >/proc/sys/kernel/hostname
export PATH="$root/files:$PATH" TMPDIR="$root/tmp" HOME="$root/tmp"

set +e
exec 3>&1
# shellcheck disable=SC2034 # Commands spell line breaks with it, so that each is one line.
newline='
'
while IFS= read -r command; do
  eval "$command" </dev/null 2>&1
  printf '\n@done %s\n' "$?"
done
