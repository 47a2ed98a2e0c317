import { execFileSync } from 'node:child_process';
import { readdir, readFile, truncate, utimes, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';
import { expect, test, vi } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import { resolveKubernetesBinary, resolveNodeBinaries } from '../../../src/cluster/binaries/resolve.js';
import { bareMachine, elf, foreign, native, NODE_COMPONENTS, script, sha256 } from './fixtures.js';

const kubelet = (version: string) => resolveKubernetesBinary('kubelet', version, { architecture: native });

async function archive(paths: string[]) {
  const entries = paths.map((name) => {
    const body = elf(foreign, basename(name));
    return { header: { name, size: body.length }, body };
  });
  return gzipSync(await packTar(entries));
}

test('a release is downloaded once, and is executable', async () => {
  const { publishKubelet, requests } = await bareMachine();
  const { content } = publishKubelet('1.99.0');
  const binary = await kubelet('1.99.0');
  expect(binary).toMatchObject({ name: 'kubelet', version: '1.99.0', digest: digestOf(content) });
  expect(execFileSync(binary.path, { encoding: 'utf8' })).toBe('Kubernetes v1.99.0\n');
  expect(await kubelet(' v1.99.0 ')).toEqual(binary);
  expect(requests).toHaveLength(2);
});

test("the node's programs are read from each project's own layout and checksum format", async () => {
  const { files } = await bareMachine();
  const [etcd, containerd, runc, cni] = NODE_COMPONENTS.map(({ version }) => version);
  const releases = (repository: string) => `github.com/${repository}/releases/download`;
  const other = '0'.repeat(64);

  const etcdName = `etcd-v${etcd}-linux-${foreign}`;
  const etcdTar = await archive([`${etcdName}/etcdctl`, `${etcdName}/etcd`]);
  files.set(`${releases('etcd-io/etcd')}/v${etcd}/${etcdName}.tar.gz`, etcdTar);
  files.set(
    `${releases('etcd-io/etcd')}/v${etcd}/SHA256SUMS`,
    `${other}  etcd-v${etcd}-darwin-${foreign}.zip\n${sha256(etcdTar)}  ${etcdName}.tar.gz\n`,
  );

  const containerdFile = `${releases('containerd/containerd')}/v${containerd}/containerd-static-${containerd}-linux-${foreign}.tar.gz`;
  const containerdTar = await archive(['bin/containerd-shim-runc-v2', 'bin/containerd', 'bin/ctr']);
  files.set(containerdFile, containerdTar);
  files.set(`${containerdFile}.sha256sum`, `${sha256(containerdTar)}  ${basename(containerdFile)}\n`);

  files.set(`${releases('opencontainers/runc')}/v${runc}/runc.${foreign}`, elf(foreign, 'runc'));
  files.set(
    `${releases('opencontainers/runc')}/v${runc}/runc.sha256sum`,
    `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${other}  runc.armel\n${sha256(elf(foreign, 'runc'))}  runc.${foreign}\n-----BEGIN PGP SIGNATURE-----\n`,
  );

  const cniFile = `${releases('containernetworking/plugins')}/v${cni}/cni-plugins-linux-${foreign}-v${cni}.tgz`;
  const cniTar = await archive(['./bridge', './loopback', './ptp', './host-local']);
  files.set(cniFile, cniTar).set(`${cniFile}.sha256`, `${sha256(cniTar)}  ${basename(cniFile)}\n`);

  const binaries = await resolveNodeBinaries({ architecture: foreign });
  expect(binaries.map(({ name, version }) => [name, version])).toEqual([
    ['etcd', etcd],
    ['containerd', containerd],
    ['containerd-shim-runc-v2', containerd],
    ['ctr', containerd],
    ['runc', runc],
    ['ptp', cni],
    ['host-local', cni],
    ['loopback', cni],
  ]);
  for (const { name, path } of binaries) expect(await readFile(path)).toEqual(elf(foreign, name));
});

test('a download that fails its checksum is refused and not cached', async () => {
  const { home, files, publishKubelet } = await bareMachine();
  files.set(publishKubelet('1.99.0').address, script('something else'));
  await expect(kubelet('1.99.0')).rejects.toThrow(/its checksum is sha256:\w+, but sha256:\w+ was published/);
  expect(await readdir(join(home, 'cache'), { recursive: true })).toEqual(['partial']);
});

test('a login page in place of a checksum is refused', async () => {
  const { files, publishKubelet } = await bareMachine();
  files.set(`${publishKubelet('1.99.0').address}.sha256`, '<html>Sign in</html>');
  await expect(kubelet('1.99.0')).rejects.toThrow('holds no SHA-256 checksum for kubelet');
});

test('a release that does not exist is asked for once, and the message has its address', async () => {
  const { mirror, requests } = await bareMachine();
  await expect(kubelet('1.99.0')).rejects.toThrow(
    `${mirror}/dl.k8s.io/release/v1.99.0/bin/linux/${native}/kubelet.sha256: HTTP 404`,
  );
  expect(requests).toHaveLength(1);
});

test('a truncated cache entry is replaced, and so is an overwritten one', async () => {
  const { content } = (await bareMachine()).publishKubelet('1.99.0');
  await truncate((await kubelet('1.99.0')).path, 5);
  const { path } = await kubelet('1.99.0');
  expect(await readFile(path, 'utf8')).toBe(content);

  await writeFile(path, content.toUpperCase());
  await utimes(path, 0, 0);
  expect(await readFile((await kubelet('1.99.0')).path, 'utf8')).toBe(content);
});

test('a minor version follows the newest patch hourly, and offline is the newest cached', async () => {
  const { files, requests, publishKubelet } = await bareMachine();
  const anHourPasses = () => vi.setSystemTime(Date.now() + 3_601_000);
  for (const version of ['1.99.9', '1.99.10']) publishKubelet(version);
  try {
    files.set('dl.k8s.io/release/stable-1.99.txt', 'v1.99.9');
    expect((await kubelet('1.99')).version).toBe('1.99.9');
    files.set('dl.k8s.io/release/stable-1.99.txt', 'v1.99.10\n');
    expect((await kubelet('1.99')).version).toBe('1.99.9');
    expect(requests).toHaveLength(3);

    anHourPasses();
    expect((await kubelet('1.99')).version).toBe('1.99.10');

    anHourPasses();
    files.clear();
    const onProgress = vi.fn();
    await resolveKubernetesBinary('kubelet', '1.99', { architecture: native, onProgress });
    expect(onProgress).toHaveBeenLastCalledWith(
      expect.stringContaining('using 1.99.10: the newest in the cache, since no source'),
    );
  } finally {
    vi.useRealTimers();
  }
});

test.each(['latest', '1', '1.34.x', '../1.34.3', '1.034', ''])('%j is not a version', async (version) => {
  await bareMachine();
  await expect(kubelet(version)).rejects.toMatchObject({ code: 'input' });
});
