#!/bin/sh
# The host's side of the node, run as root: outside.sh FOLDER NODE_ADDRESS API_PORT alone|resident [CPUS]
# It makes the node's cgroups, runs the node until stdin closes, and removes the cgroups and FOLDER.
set -eu
folder=$1 node_address=$2 api_port=$3 residence=$4 cpus=${5:-}
name=${folder##*/}
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# shellcheck source=src/cluster/node/cgroups.sh
. "$folder/files/cgroups.sh"

# systemd owns the v2 tree, so ask it for a scope to work in.
if is_cgroup_v2 && [ -d /run/systemd/system ] && [ -z "${NODEBENCH_SCOPE:-}" ]; then
  NODEBENCH_SCOPE=$name.scope exec systemd-run --quiet --collect --scope --unit "$name" --slice -.slice \
    --property Delegate=yes --property TasksMax=infinity sh "$0" "$@"
fi

fail() {
  echo "$1" >&2
  exit 1
}

trees='' guard=''
tear_down() {
  if [ -n "$guard" ]; then kill -KILL "$guard" 2>/dev/null || true; fi
  kill_cgroups "$trees"
  # shellcheck disable=SC2086
  remove_cgroups $trees || return
  restore_container /sys/fs/cgroup
  rm -rf "/var/tmp/${name:?}" "$folder"
}
trap tear_down EXIT
# The node ends when its stdin closes. A signal here would only cut the teardown short.
trap '' HUP INT TERM PIPE

# Beside the folder's name, this tells `nodebench cleanup` that the node is alive.
exec 8<"$folder"
flock --nonblock 8
lock_machine "$residence"

if is_cgroup_v2; then
  parent=/sys/fs/cgroup
  if [ -n "${NODEBENCH_SCOPE:-}" ]; then
    parent=$parent$(sed -n 's/^0:://p' /proc/self/cgroup)
    mkdir "$parent/supervisor"
    echo $$ >"$parent/supervisor/cgroup.procs"
    delegate_controllers "$parent"
  elif is_crowded_container "$parent"; then
    vacate_container "$parent"
  fi
  for controller in cpu cpuset memory pids; do
    grep -qw "$controller" "$parent/cgroup.subtree_control" ||
      fail "the $controller controller is not enabled in $parent/cgroup.subtree_control"
  done
  trees=$parent/$name
else
  trees=$(v1_hierarchies | awk -v name="$name" '{ print $3 "/" name }')
fi
for tree in $trees; do
  make_cgroup "$tree"
  if [ -n "$cpus" ] && [ -f "$tree/cpuset.cpus" ]; then echo "$cpus" >"$tree/cpuset.cpus"; fi
  for group in control kubelet runtime; do make_cgroup "$tree/$group"; done
  for file in "$tree/cgroup.freeze" "$tree/freezer.state"; do
    [ -f "$file" ] || continue
    echo "@freezer $file"
    # A frozen node cannot see its stdin close. A background command gets no stdin but by another number.
    exec 7<&0
    "$folder/files/freezer" "$file" <&7 >/dev/null 2>&1 7<&- 8<&- 9<&- &
    guard=$!
    exec 7<&-
  done
done

# In a cgroup namespace the kubelet and runc take our subtree for the root, and cannot write above it. Its root is
# where we stand when it is made; after that we step down, since v2 allows no process in a parent.
# shellcheck disable=SC2016
step_down='for tree in $0; do echo 0 >"$tree/control/cgroup.procs"; done; exec "$@"'
(
  for tree in $trees; do echo 0 >"$tree/cgroup.procs"; done
  exec env -i PATH="$PATH" unshare --cgroup sh -ec "$step_down" "$trees" \
    unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc \
    "$folder/files/init" "$node_address" "$api_port" sh "$folder/files/inside.sh" "$folder" "$cpus" 8<&- 9<&-
)
