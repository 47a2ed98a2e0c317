#!/bin/bash
# Plays kind, docker, and a node's systemctl and journalctl, by the name it is called by. The node's files are under
# $STAND_IN/node, and nodebench's scripts for the node really run on them. $STAND_IN/fail-WORD makes WORD fail.
set -eu
program=${0##*/} node=$STAND_IN/node
echo "$program ${*//$'\n'/ }" >>"$STAND_IN/calls"
if [ -f "$STAND_IN/fail-$1" ]; then
  cat "$STAND_IN/fail-$1" >&2
  exit 1
fi

flag() {
  wanted=$1
  while [ "$2" != "$wanted" ]; do shift; done
  echo "$3"
}

case "$program $1" in
'kind version') echo 'kind v0.30.0 go1.24.6 linux/amd64' ;;
'kind create')
  echo "$KIND_EXPERIMENTAL_PROVIDER" >"$STAND_IN/provider"
  cp "$STAND_IN/kubeconfig" "$(flag --kubeconfig "$@")"
  ;;
'kind load') tar -xOf "$3" index.json >>"$STAND_IN/images" ;;
'kind delete' | 'systemctl daemon-reload') ;;
'docker info' | 'podman info') cat "$STAND_IN/info" ;;
'docker ps' | 'podman ps') cat "$STAND_IN/containers" ;;
'docker cp') cp "$2" "$node${3#*:}" ;;
'docker run') exec "${@:6}" ;;
'docker exec' | 'podman exec')
  shift 4
  if [ "$2" = -c ]; then exec "$@"; fi
  words=()
  for word; do
    words+=("$(sed -E "s#(/usr/bin|/var/lib/kubelet|/etc/systemd|/sys/fs/cgroup)#$node\1#g" <<<"$word")")
  done
  exec "${words[@]}"
  ;;
'systemctl stop') rm -f "$STAND_IN/active" ;;
'systemctl is-active') test -f "$STAND_IN/active" ;;
'systemctl start')
  # The test starts the kubelet, and answers when it is up or has ended.
  echo start >"$STAND_IN/orders"
  read -r _ <"$STAND_IN/answers"
  ;;
'systemctl set-property')
  echo "${4#AllowedCPUs=}" >"$(find "$node/sys" -name "$3")/cpuset.cpus.effective"
  ;;
'journalctl --identifier')
  cat "$STAND_IN/journal"
  : >"$STAND_IN/journal"
  ;;
*)
  echo "the stand-in does not know: $program $*" >&2
  exit 64
  ;;
esac
