# shellcheck shell=sh disable=SC2154
# The commands that the harness can run inside the node. Those used around trials start no process, to stay cheap.

write_file() { printf '%s' "$2" >"$1"; }

# start_daemon NAME CGROUP COMMAND... Its end is announced on descriptor 3.
start_daemon() {
  daemon=$1 group=$2
  shift 2
  (
    (
      for hierarchy in $hierarchies; do echo 0 >"$hierarchy/$group/cgroup.procs"; done
      exec "$@" 3>&-
    ) &
    echo $! >"$root/pids/$daemon"
    wait $!
    printf '\n@ended %s %s\n' "$daemon" "$?" >&3
  ) >>"$root/logs/$daemon" 2>&1 &
}

kill_daemon() { read -r process <"$root/pids/$1" && kill -s KILL "$process"; }

# Prints the end of a daemon's log and empties it, so that a long run does not fill memory.
take_log() { tail -c 1000000 "$root/logs/$1" && : >"$root/logs/$1"; }

reset_kubelet_state() {
  # Only a container that would not be removed has any process left.
  kill_cgroups "$cpu/kubepods"
  # The kubelet unmounts a deleted pod's volumes in its own time, and may not have got to the last one.
  awk '$5 ~ "^/var/lib/kubelet/" { print $5 }' /proc/self/mountinfo | sort -r | xargs -r umount --lazy
  rm -rf /var/lib/kubelet /var/log/pods /var/log/containers
  for hierarchy in $hierarchies; do remove_cgroups "$hierarchy/kubepods" || return; done
}

# By cpuset and never by affinity, which containers would inherit.
confine_daemons() {
  for group in control kubelet runtime; do echo "$1" >"$cpuset/$group/cpuset.cpus" || return; done
}

unconfine_runtime() {
  for file in "$cpuset/cpuset.effective_cpus" "$cpuset/cpuset.cpus.effective"; do
    if [ -f "$file" ]; then read -r all <"$file" && echo "$all" >"$cpuset/runtime/cpuset.cpus"; fi
  done
}

has_probe() {
  for container in "$cpu/kubepods/pod$1"/*/ "$cpu"/kubepods/*/"pod$1"/*/; do
    read -r process <"$container/cgroup.procs" && read -r program <"/proc/$process/comm" &&
      [ "$program" = probe ] && return
  done 2>/dev/null
}

# Prints the cgroups of the pods with these UIDs. The kubelet removes one when it is done with the pod.
list_pods() {
  for uid in "$@"; do
    for path in "$cpu/kubepods/pod$uid" "$cpu"/kubepods/*/"pod$uid"; do
      if [ -d "$path" ]; then echo "$path"; fi
    done
  done
}

# Prints the cgroups of the containers, sandboxes included, of the pods with these UIDs.
list_containers() {
  for uid in "$@"; do
    for path in "$cpu/kubepods/pod$uid"/*/ "$cpu"/kubepods/*/"pod$uid"/*/; do
      if [ -d "$path" ]; then echo "$path"; fi
    done
  done
}

# Prints "LABEL LINE" for each line of the files that exist.
show() {
  label=$1
  shift
  for file in "$@"; do
    if [ -f "$file" ]; then while read -r line; do echo "$label $line"; done <"$file"; fi
  done
}

show_pod_cpu() {
  for pod in "$cpu/kubepods/pod$1" "$cpu"/kubepods/*/"pod$1"; do
    for name in cpu.max cpu.cfs_quota_us cpu.cfs_period_us cpu.stat; do show "$name" "$pod/$name"; done
  done
}

show_daemon_usage() {
  for group in kubelet runtime; do
    show "$group usage_ns" "/sys/fs/cgroup/cpuacct/$group/cpuacct.usage"
    show "$group" "/sys/fs/cgroup/$group/cpu.stat" "/sys/fs/cgroup/$group/memory.stat" \
      "/sys/fs/cgroup/memory/$group/memory.stat"
  done
  show 'node usage_ns' /sys/fs/cgroup/cpuacct/cpuacct.usage
  show node /sys/fs/cgroup/cpu.stat
  while read -r line; do
    case $line in cpu*) echo "host $line" ;; *) break ;; esac
  done </proc/stat
}

# State 0A is LISTEN.
is_listening() { grep -q ":$(printf %04X "$1") 00000000:0000 0A" /proc/net/tcp; }
