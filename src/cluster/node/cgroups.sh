# shellcheck shell=sh
# Cgroup helpers for both sides of the node's namespaces.

is_cgroup_v2() { [ -f /sys/fs/cgroup/cgroup.controllers ]; }

# One lock for the machine that leaves no file behind. Resident nodes share it with their freezer, which found it free.
lock_machine() {
  exec 9</sys/fs/cgroup
  if [ "$1" = alone ] && ! flock --nonblock 9; then
    echo 'another nodebench node is running on this machine, and two would disturb each other' >&2
    exit 1
  fi
  flock --shared 9
}

# Prints "MOUNT_POINT CONTROLLERS OWN_FOLDER" for each v1 hierarchy.
v1_hierarchies() {
  awk 'NR == FNR { split($0, part, ":"); if (part[2] != "") own[part[2]] = part[3]; next }
    $(NF - 2) == "cgroup" && index($5, "/sys/fs/cgroup/") == 1 {
      for (controllers in own) {
        if (index("," $NF ",", "," controllers ",") == 0) continue
        path = own[controllers]
        if ($4 != "/" && index(path, $4) == 1) path = substr(path, length($4) + 1)
        print $5, controllers, $5 (path == "/" ? "" : path)
      }
    }' /proc/self/cgroup /proc/self/mountinfo
}

# A new v1 cpuset admits no process until it has CPUs and memory nodes.
make_cgroup() {
  mkdir "$1" || return
  if ! is_cgroup_v2 && [ -f "$1/cpuset.cpus" ]; then
    read -r inherited <"$1/../cpuset.cpus" && echo "$inherited" >"$1/cpuset.cpus"
    read -r inherited <"$1/../cpuset.mems" && echo "$inherited" >"$1/cpuset.mems"
  fi
}

delegate_controllers() {
  sed 's/[^ ][^ ]*/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"
}

# These two take cgroup trees, one on each line.
processes_in() {
  printf '%s\n' "$1" | while read -r tree; do
    [ -z "$tree" ] || find "$tree" -name cgroup.procs -exec cat {} + 2>/dev/null
  done
}

kill_cgroups() {
  # On cgroup v1 a frozen process outlasts SIGKILL.
  printf '%s\n' "$1" | while read -r tree; do
    if [ -f "$tree/freezer.state" ]; then echo THAWED >"$tree/freezer.state"; fi
    if [ -f "$tree/cgroup.freeze" ]; then echo 0 >"$tree/cgroup.freeze"; fi
  done
  for process in $(processes_in "$1" | sort -u); do
    # A process of another PID namespace is listed as 0, which to kill means our own group.
    [ "$process" -eq 0 ] || kill -KILL "$process" 2>/dev/null
  done
}

# Cgroups outlive their processes, and stay busy for a moment after the last one is killed.
remove_cgroups() {
  for tree in "$@"; do
    tries=0
    while [ -d "$tree" ] && ! find "$tree" -depth -type d -exec rmdir {} + 2>/dev/null; do
      tries=$((tries + 1))
      if [ "$tries" -gt 200 ]; then
        echo "could not remove cgroup $tree" >&2
        return 1
      fi
      sleep 0.05
    done
  done
}

# Prints "cpuset LIST" and "quota RUNTIME PERIOD" for the cgroups that a node would be made in. It needs no root.
# "running COUNT" says how many CPUs the kernel schedules on.
show_outside_limits() {
  echo "running $(grep -c '^cpu[0-9]' /proc/stat)"
  if is_cgroup_v2; then
    sed 's/^/cpuset /' /sys/fs/cgroup/cpuset.cpus.effective
    sed 's/^/quota /' /sys/fs/cgroup/cpu.max
  else
    v1_hierarchies | while read -r mount_point _ own; do
      sed 's/^/cpuset /' "$own/cpuset.effective_cpus"
      while [ "${#own}" -ge "${#mount_point}" ] && [ -f "$own/cpu.cfs_quota_us" ]; do
        echo "quota $(cat "$own/cpu.cfs_quota_us") $(cat "$own/cpu.cfs_period_us")"
        own=${own%/*}
      done
    done
  fi 2>/dev/null
  true
}

# Prints "freezer" if a node could be frozen, and "free BYTES" for the machine and for each memory limit around a node.
show_room() {
  awk '/^MemAvailable:/ { printf "free %.0f\n", 1024 * $2 }' /proc/meminfo
  # The page cache gives way, so only what processes and memory file systems hold is counted.
  # shellcheck disable=SC2016
  below_limit='$1 ~ /^(anon|shmem|total_rss|total_shmem)$/ { used += $2 }
    $1 == "hierarchical_memory_limit" { limit = $2 }
    END { if (limit ~ /^[0-9]+$/) printf "free %.0f\n", (limit > used ? limit - used : 0) }'
  if is_cgroup_v2; then
    uname -r | awk -F . '100 * $1 + $2 >= 502 { print "freezer" }'
    awk -v limit="$(cat /sys/fs/cgroup/memory.max)" "$below_limit" /sys/fs/cgroup/memory.stat
  else
    v1_hierarchies | while read -r _ controllers own; do
      case ,$controllers, in *,freezer,*) echo freezer ;; esac
      awk "$below_limit" "$own/memory.stat"
    done
  fi 2>/dev/null
  true
}

move_processes() {
  # One may have ended since it was listed.
  xargs -rn1 <"$1/cgroup.procs" >"$2/cgroup.procs" 2>/dev/null || true
}

# Only the machine's own root, which has no type, may hold processes and also pass controllers on.
is_crowded_container() { [ -f "$1/cgroup.type" ] && ! grep -q . "$1/cgroup.subtree_control"; }

# Moves a container's processes into a child of its root cgroup. Its limits still cover them.
vacate_container() {
  mkdir -p "$1/nodebench-container"
  # A process that forks meanwhile leaves its child behind.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    move_processes "$1" "$1/nodebench-container"
    if delegate_controllers "$1" 2>/dev/null; then return; fi
  done
}

# The kernel refuses while another node still uses the controllers, so the last one to end does it.
restore_container() {
  [ -d "$1/nodebench-container" ] || return 0
  sed 's/[^ ][^ ]*/-&/g' "$1/cgroup.controllers" 2>/dev/null >"$1/cgroup.subtree_control" || return 0
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    move_processes "$1/nodebench-container" "$1"
    if rmdir "$1/nodebench-container" 2>/dev/null; then return; fi
  done
}
