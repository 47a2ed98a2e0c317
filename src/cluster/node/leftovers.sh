# shellcheck shell=sh
# Finds and removes what killed nodes left. It is run after cgroups.sh, as one of:
#   list_nodes TMP_FOLDER CGROUP_ROOT PREFIX       needs no root; prints "STATE NAME" lines
#   remove_node TMP_FOLDER CGROUP_ROOT NAME

cgroups_named() { find "$1" -type d \( -name "$2" -o -name "$2.scope" \) -prune -print 2>/dev/null; }

is_old() { [ -n "$(find "$1" -prune -mmin +1)" ]; }

state_of_node() {
  folder=$1/$3
  trees=$(cgroups_named "$2" "$3")
  if [ -L "$folder" ]; then
    echo foreign
  elif [ ! -d "$folder" ]; then
    # Its folder may be in another container's /tmp, so only idle cgroups count as dead.
    if [ -z "$(processes_in "$trees")" ] && is_old "$(printf '%s\n' "$trees" | head -n 1)"; then echo dead; else echo live; fi
  elif [ -z "$(find "$folder" -prune \( -user "$(id -u)" -o -user "${SUDO_UID:-$(id -u)}" \))" ]; then
    echo foreign
  # A node locks its folder before it makes its cgroups. Until then, even trying the lock could make it fail.
  elif ! is_old "$folder" && [ -z "$(find "$2" -type d -name "$3" -prune 2>/dev/null)" ]; then
    echo live
  elif flock --nonblock --shared 8 8<"$folder"; then
    echo dead
  else
    echo live
  fi
}

list_nodes() {
  { ls "$1" && cgroups_named "$2" "$3*"; } | sed 's|.*/||; s|\.scope$||' | grep -xE "$3[A-Za-z0-9]{8}" | sort -u |
    while read -r name; do echo "$(state_of_node "$1" "$2" "$name") $name"; done
}

remove_node() {
  trees=$(cgroups_named "$2" "$3")
  kill_cgroups "$trees"
  if [ -d /run/systemd/system ]; then systemctl stop "$3.scope" 2>/dev/null; fi
  printf '%s\n' "$trees" | while read -r tree; do remove_cgroups "$tree" || exit 1; done && rm -rf "/var/tmp/${3:?}" "${1:?}/$3"
}
