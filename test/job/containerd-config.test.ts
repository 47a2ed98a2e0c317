import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { nodeSettingsIn } from '../../src/job/containerd-config.js';

const CRI = 'plugins."io.containerd.grpc.v1.cri"';
const settingsIn = (text) => nodeSettingsIn('c.toml', text);

test("a real node's file keeps its settings, and leaves its host's paths and passwords behind", () => {
  const { config, replaced } = settingsIn(`\uFEFFversion = 2\r
    root = "/mnt/containerd"\r
    imports = []
    [${CRI}]
      sandbox_image = "registry.example/pause:3.9"
      max_container_log_line_size = -1
      cni = { bin_dir = "/opt/cni/bin", conf_template = "" }
    [${CRI}.registry.configs."registry.example".auth]
      password = "hunter2"
    [${CRI}.containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"
      options = { SystemdCgroup = true, NoNewKeyring = true, BinaryName = "/usr/sbin/runc" }`);
  expect(parse(config)).toEqual({
    version: 2,
    plugins: {
      'io.containerd.grpc.v1.cri': {
        max_container_log_line_size: -1,
        containerd: { runtimes: { runc: { options: { NoNewKeyring: true } } } },
      },
    },
  });
  expect(replaced.map((key) => key.split('.').at(-1))).toEqual([
    'root',
    'sandbox_image',
    'bin_dir',
    'registry',
    'SystemdCgroup',
    'BinaryName',
  ]);
});

test('whole numbers and fractions stay apart, as containerd demands', () => {
  expect(settingsIn('ratio = 1.0\ncount = 1').config).toBe('ratio = 1.0\ncount = 1\nversion = 2\n');
});

test("a fragment's plugin names tell its version", () => {
  expect(settingsIn('[plugins."io.containerd.cri.v1.images"]\nsnapshotter = "native"').config).toContain(
    'version = 3',
  );
});

test.each([
  ['version = 2\nroot = /data', /^c\.toml:2: /],
  ['[plugins.cri]\nsystemd_cgroup = true', /is not in version 2 or 3/],
  ['version = 1', /is not in version 2 or 3/],
  [`[${CRI}.containerd]\ndefault_runtime_name = "kata"`, /chooses a runtime with .*default_runtime_name/],
  [
    `[${CRI}.containerd.runtimes.runc.options]\nBinaryName = "/usr/bin/crun"`,
    /chooses a runtime with .*BinaryName/,
  ],
])('%j is refused', (text, message) => {
  expect(() => settingsIn(text)).toThrow(message);
});
