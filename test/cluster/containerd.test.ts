import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { requireKnownSettings, runtimeFiles } from '../../src/cluster/containerd.js';

function pluginsWith(runtimeConfig) {
  return parse(Object.values(runtimeFiles({ sandboxImage: 'pause:1', runtimeConfig }))[0]).plugins;
}

const answering = (stdout, exitCode = 0) => ({ run: async () => ({ exitCode, stdout, stderr: '' }) });

test("a user's settings join the node's own, in the user's version of the format", () => {
  const cri = 'io.containerd.grpc.v1.cri';
  expect(
    pluginsWith(`version = 2\n[plugins."${cri}".containerd]\nsnapshotter = "native"`)[cri],
  ).toMatchObject({
    sandbox_image: 'pause:1',
    containerd: { snapshotter: 'native', runtimes: { runc: { runtime_type: 'io.containerd.runc.v2' } } },
  });
  expect(pluginsWith('version = 3')).toMatchObject({
    'io.containerd.cri.v1.images': { pinned_images: { sandbox: 'pause:1' } },
    'io.containerd.cri.v1.runtime': { disable_apparmor: true },
  });
});

test('a setting that containerd would skip is refused', async () => {
  const dump = answering('version = 2\n[debug]\nlevel = "info"');
  await requireKnownSettings(dump, 'version = 2\ndebug.level = "info"');
  await expect(requireKnownSettings(dump, 'version = 2\ndebug.levl = "info"')).rejects.toThrow(
    'containerd does not know the setting debug.levl.',
  );
  const migrated = 'time="now" level=warning msg="Ignoring unknown key in TOML" key=levl row=2\nversion = 3';
  await expect(requireKnownSettings(answering(migrated), 'version = 2')).rejects.toThrow('the setting levl.');
  await expect(
    requireKnownSettings(answering('unsupported config version', 1), 'version = 3'),
  ).rejects.toThrow('containerd refuses its settings: unsupported config version.');
});
