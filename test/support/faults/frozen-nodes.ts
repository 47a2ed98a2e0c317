import { execaSync } from 'execa';

/** Prints the freezer file of each frozen node, on either cgroup version. */
export const FROZEN_NODES_SCRIPT = `
for node in $(find /sys/fs/cgroup -type d -name 'nodebench-node-*' ! -name '*.scope' -prune 2>/dev/null); do
  grep -lsxE 'FROZEN|1' "$node/freezer.state" "$node/cgroup.freeze"
done
true`;

export function frozenNodes() {
  return execaSync('sh', ['-c', FROZEN_NODES_SCRIPT]).stdout.split('\n').filter(Boolean);
}
