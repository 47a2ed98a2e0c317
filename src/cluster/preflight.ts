import { NodebenchError } from '../base/errors.js';
import type { Host } from '../host/host.js';
import { findNodes } from './leftovers.js';

const REQUIRED_TOOLS = ['unshare', 'setsid', 'taskset', 'flock', 'mount', 'awk', 'find'];

// k3s and k0s embed their kubelet, so its socket is the only sign of it.
const FIND_KUBELETS = `
for process in $(grep -lsxE 'kubelet(-[0-9a-f]{7})?|kubelite' /proc/[0-9]*/comm); do
  process=\${process%/comm}
  for node; do if grep -qs "/$node" "$process/cgroup"; then continue 2; fi; done
  grep -qs '^State:.Z' "$process/status" || echo "process \${process#/proc/}"
done
grep -os '/[^ ]*/device-plugins/kubelet.sock' /proc/net/unix | sort -u`;

/** A killed run may leave its kubelet frozen. That one does no harm, and the next run removes it. */
export async function findOtherKubelets(host: Host): Promise<string[]> {
  const dead = (await findNodes(host)).filter(({ state }) => state === 'dead').map(({ name }) => name);
  return (await host.run(['sh', '-c', FIND_KUBELETS, 'sh', ...dead])).stdout.split('\n').filter(Boolean);
}

export async function findMissingTools(host: Host, tools = REQUIRED_TOOLS): Promise<string[]> {
  const script = 'for tool; do command -v "$tool" >/dev/null || echo "$tool"; done';
  return (await host.run(['sh', '-c', script, 'sh', ...tools])).stdout.split('\n').filter(Boolean);
}

/** Throws unless an embedded node can start on the host. */
export async function requireUsableHost(host: Host): Promise<void> {
  const [kubelets, missing] = await Promise.all([findOtherKubelets(host), findMissingTools(host)]);
  if (kubelets.length > 0) {
    const message = `Another kubelet is running on ${host.name} (${kubelets.join(', ')}).`;
    throw new NodebenchError('run', message, {
      hint: 'Its pods would run on CPUs that ours calls exclusive. Stop it, or wait for the other nodebench run to end.',
    });
  }
  if (missing.length > 0) {
    throw new NodebenchError('run', `The node needs ${missing.join(', ')} on ${host.name}.`, {
      hint: 'Install util-linux, findutils and awk.',
    });
  }
  const { exitCode, stderr } = await host.run([
    ...(await host.rootPrefix()),
    'unshare',
    '--mount',
    '--net',
    '--cgroup',
    'true',
  ]);
  if (exitCode !== 0) {
    throw new NodebenchError('run', `Root on ${host.name} may not create namespaces: ${stderr}`, {
      hint: 'In a container, run it privileged.',
    });
  }
}
