import { expect, test } from 'vitest';
import { localHost } from '../../../src/host/local.js';
import { IMAGE_KUBELET } from '../../../src/testbed/kind/node-scripts.js';
import { KindNode } from '../../../src/testbed/kind/node.js';
import { standIns } from '../../provider/kind/stand-in.js';

const { signal } = new AbortController();
const NODE = { metadata: { name: 'node' }, status: { conditions: [{ type: 'Ready', status: 'True' }] } };

/** A node whose systemctl runs these cases, and succeeds at everything else. */
async function nodeWith(cases, { nodes = [NODE], journal = '' } = {}) {
  const systemctl = `#!/bin/sh\ncase $1 in ${cases} esac`;
  const { env, bin, read } = standIns({ systemctl, journal }, ['docker', 'journalctl']);
  await localHost.run(['install', `${bin}/../systemctl`, bin]);
  const shell = {
    name: 'node',
    run: (command, options) =>
      localHost.run(['docker', 'exec', '--privileged', '-i', 'node', ...command], { ...options, env }),
  };
  const answers = { '/api/v1/nodes': { items: nodes }, '/api/v1/nodes/node': NODE };
  const client = {
    remove: async () => {},
    json: async (path) => answers[path] ?? { items: [], kubeletconfig: {} },
  };
  const node = await KindNode.prepare({ shell, client, reservedCpus: '0', timeoutMs: 30_000 }, signal);
  return Object.assign(node, { read });
}

test('a cluster of two nodes is refused', async () => {
  await expect(nodeWith('', { nodes: [NODE, NODE] })).rejects.toThrow('has 2 nodes');
});

test("the flag that 1.35 removed is taken from kubeadm's, and the others stay", async () => {
  expect((await nodeWith('')).read('node/var/lib/kubelet/kubeadm-flags.env')).toBe(
    'KUBELET_KUBEADM_ARGS="--node-ip=172.18.0.2 --provider-id=kind"\n',
  );
});

test("no kubelet starts with the last one's CPU and memory checkpoints", async () => {
  const node = await nodeWith(
    'start) ls "$STAND_IN/node/var/lib/kubelet" >"$STAND_IN/seen" ;; is-active) exit 3 ;;',
  );
  await expect(node.restartKubelet(IMAGE_KUBELET, {}, signal)).rejects.toThrow('ended unexpectedly');
  expect(node.read('seen')).toBe('config.yaml\nkubeadm-flags.env\n');
});

test('a confinement that systemd accepts but the kernel does not show stops the run', async () => {
  const node = await nodeWith('start) : >"$STAND_IN/node/var/lib/kubelet/cpu_manager_state" ;;');
  await expect(node.restartKubelet(IMAGE_KUBELET, {}, signal)).rejects.toThrow(
    'init.scope is not confined to CPUs 0',
  );
});

test('a kubelet that ends is reported at once in its own words, and its log is kept', async () => {
  const journal = 'E0101 "command failed" err="bad option"\nI0101 exiting\n';
  const node = await nodeWith('is-active) exit 3 ;;', { journal });
  await expect(node.restartKubelet(IMAGE_KUBELET, {}, signal)).rejects.toThrow(
    /ended unexpectedly: .*bad option/,
  );
  expect((await node.takeLogs()).kubelet).toContain('exiting');
});
