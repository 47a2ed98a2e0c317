import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { describeKubeletBinary, resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';

export const BINARY_OPTIONS = { architecture: process.arch === 'arm64' ? 'arm64' : 'amd64' } as const;

// The CRI's cpuset_cpus is field 6, both in the message's descriptor and in its Go struct tag. As 60, it is
// unknown to the runtime, which ignores it.
const RENUMBERING = [
  ['\x0bcpuset_cpus\x18\x06', '\x0bcpuset_cpus\x18\x3c'],
  ['bytes,6,opt,name=cpuset_cpus', 'bytes,60,opt,name=cpuset_cpu'],
];

/** A copy of kubelet 1.34.3 whose static policy assigns CPUs that never reach the container. */
export async function kubeletThatDoesNotPin(folder) {
  const bytes = await readFile((await resolveKubernetesBinary('kubelet', '1.34.3', BINARY_OPTIONS)).path);
  for (const [original, replacement] of RENUMBERING) {
    const offset = bytes.indexOf(original, 0, 'latin1');
    expect(offset, `${JSON.stringify(original)} in the kubelet`).toBeGreaterThan(0);
    bytes.write(replacement, offset, 'latin1');
  }
  const path = join(folder, 'patched-kubelet');
  await writeFile(path, bytes);
  // The cache would otherwise keep a copy from every test run.
  const cached = await describeKubeletBinary(path, BINARY_OPTIONS);
  onTestFinished(() => rm(dirname(cached.path), { recursive: true }));
  return path;
}
