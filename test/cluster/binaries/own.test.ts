import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import {
  describeKubeletBinary,
  resolveKubernetesBinary,
  resolveNodeBinaries,
} from '../../../src/cluster/binaries/resolve.js';
import { bareMachine, elf, foreign, native, NODE_COMPONENTS, script } from './fixtures.js';

test("another architecture's kubelet is described without running it", async () => {
  const { write } = await bareMachine();
  const path = await write('kubelet', elf(foreign, 'since v1.20.0 use\0v0.3.1\0\0v1.35.0-rc.1.4+ab12\0'));
  expect((await describeKubeletBinary(path, { architecture: foreign })).version).toBe('1.35.0-rc.1.4+ab12');
});

describe.skipIf(process.platform !== 'linux')('on Linux', () => {
  test('a patched kubelet is asked once per build, and rebuilding it leaves the earlier copy alone', async () => {
    const { home, write } = await bareMachine();
    const build = (version: string) => `${script(`Kubernetes v${version}`)}echo asked >>"${home}/log"\n`;
    const path = await write('my-kubelet', build('1.35.0-alpha.1.42+abcdef-dirty'), 0o644);
    const first = await describeKubeletBinary(path, { architecture: native });
    expect(first.version).toBe('1.35.0-alpha.1.42+abcdef-dirty');
    expect(await describeKubeletBinary(path, { architecture: native })).toEqual(first);
    expect(await readFile(join(home, 'log'), 'utf8')).toBe('asked\n');

    await write('my-kubelet', build('1.35.0'));
    expect(await describeKubeletBinary(path, { architecture: native })).toMatchObject({
      version: '1.35.0',
      digest: digestOf(build('1.35.0')),
    });
    expect(digestOf(await readFile(first.path))).toBe(first.digest);
  });

  test.each([
    ['is not a Linux program', '\xcf\xfa\xed\xfe'],
    ['is not a Linux program', ''],
    [`is built for ${foreign}, but the node is ${native}`, elf(foreign)],
    ['does not run (exit code 1): no libc', '#!/bin/sh\necho no libc >&2; exit 1'],
    ['states no Kubernetes version', script('hello')],
  ])('a kubelet that %s is bad input', async (problem, content) => {
    const path = await (await bareMachine()).write('kubelet', content);
    await expect(describeKubeletBinary(path, { architecture: native })).rejects.toMatchObject({
      code: 'input',
      message: `${path} ${problem}.`,
    });
  });

  test('a path that is missing or of the wrong kind is named', async () => {
    const { home } = await bareMachine();
    const options = { architecture: native };
    await expect(describeKubeletBinary(`${home}/x`, options)).rejects.toThrow(`${home}/x does not exist.`);
    await expect(describeKubeletBinary(home, options)).rejects.toThrow(`${home} is not a file.`);
    await expect(resolveNodeBinaries({ ...options, folder: `${home}/x` })).rejects.toThrow(
      `The binaries folder ${home}/x does not exist.`,
    );
  });

  test('the folder serves the versions it holds, and only those', async () => {
    const { home, write, publishKubelet, requests } = await bareMachine();
    await write('own/kubelet', script('Kubernetes v1.97.2-eks-1'));
    for (const version of ['1.98.9', '1.98.10']) {
      await write(`own/v${version}/kubelet`, script(`Kubernetes v${version}`));
    }
    const options = { architecture: native, folder: join(home, 'own') };
    const versionFor = async (wanted: string) =>
      (await resolveKubernetesBinary('kubelet', wanted, options)).version;
    expect(await versionFor('1.97.2')).toBe('1.97.2-eks-1');
    expect(await versionFor('1.98.9')).toBe('1.98.9');
    expect(await versionFor('1.98')).toBe('1.98.10');
    expect(requests).toEqual([]);
    publishKubelet('1.99.0');
    expect(await versionFor('1.99.0')).toBe('1.99.0');
  });

  test("the folder can hold all of the node's programs", async () => {
    const { home, write } = await bareMachine();
    const names = NODE_COMPONENTS.flatMap(({ programs }) => programs);
    for (const name of names) await write(`own/${name}`, script(`${name} version v9.8.7`));
    const binaries = await resolveNodeBinaries({ architecture: native, folder: join(home, 'own') });
    expect(binaries).toMatchObject(names.map((name) => ({ name, version: '9.8.7' })));
  });

  test("a CNI plugin's protocol versions are not taken for its own", async () => {
    const { home, write } = await bareMachine();
    for (const name of NODE_COMPONENTS.flatMap(({ programs }) => programs)) {
      await write(
        `own/${name}`,
        script('CNI plugin version unknown\nCNI protocol versions supported: 0.1.0'),
      );
    }
    const binaries = await resolveNodeBinaries({ architecture: native, folder: join(home, 'own') });
    expect(binaries.at(-1)).toMatchObject({ name: 'loopback', version: 'unknown' });
  });

  test('containerd is never mixed with the shim of another release', async () => {
    const { home, write } = await bareMachine();
    for (const name of ['etcd', 'containerd']) await write(`own/${name}`, script('9.8.7'));
    await expect(resolveNodeBinaries({ architecture: native, folder: join(home, 'own') })).rejects.toThrow(
      'has containerd but not containerd-shim-runc-v2 or ctr.',
    );
  });
});
