import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { requireUsableHost } from '../../src/cluster/preflight.js';
import { localHost } from '../../src/host/local.js';
import { printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';

const OWN_NETWORK = ['unshare', '--map-root-user', '--net'];

test("a live kubelet's socket stops a run, and is left as it was", async ({ skip }) => {
  skip((await localHost.run([...OWN_NETWORK, 'true'])).exitCode !== 0, 'it needs a network namespace');
  const socket = join(folderWith({ 'device-plugins/.keep': '' }), 'device-plugins/kubelet.sock');
  // In a namespace, or real runs on this machine would take it for a kubelet too.
  const listen = `net.createServer().listen(process.argv[1], () => console.log('up'))`;
  const kubelet = execa(OWN_NETWORK[0], [...OWN_NETWORK.slice(1), process.execPath, '-e', listen, socket], {
    reject: false,
  });
  onTestFinished(() => void kubelet.kill());
  await printed(kubelet.stdout, /up/);

  const enter = ['nsenter', '--user', '--preserve-credentials', '--net', '--target', `${kubelet.pid}`];
  const host = { name: 'lab', run: (command) => localHost.run([...enter, ...command]) };
  await expect(requireUsableHost(host)).rejects.toThrow(
    new RegExp(`^Another kubelet is running on lab .*${socket}`),
  );
  expect([existsSync(socket), kubelet.exitCode]).toEqual([true, null]);
});
