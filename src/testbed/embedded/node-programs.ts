import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import {
  describeKubeletBinary,
  resolveKubernetesBinary,
  resolveNodeBinaries,
  type Binary,
  type BinaryOptions,
} from '../../cluster/binaries/resolve.js';
import { pathFrom, type Job } from '../../job/load.js';
import { isWithinSkew } from '../../experiment/versions.js';
import type { Reporter } from '../../provider/provider.js';
import type { VariantSetup } from '../testbed.js';

export interface NodePrograms {
  /** The API server, etcd, the runtime and their tools. */
  shared: Binary[];
  /** By variant name. */
  kubelets: Record<string, Binary>;
}

export async function resolveNodePrograms(
  job: Job,
  variants: readonly VariantSetup[],
  architecture: string,
  reporter: Reporter,
): Promise<NodePrograms> {
  const options = binaryOptions(job, architecture, reporter);
  const kubelets: Record<string, Binary> = {};
  for (const { name, kubernetes, kubeletBinary } of variants) {
    kubelets[name] = await (kubeletBinary
      ? describeKubeletBinary(kubeletBinary, options)
      : resolveKubernetesBinary('kubelet', kubernetes, options));
  }
  // A patched kubelet's version names no release, so it cannot choose the API server.
  const releases = variants
    .filter(({ kubeletBinary }) => !kubeletBinary)
    .map(({ name }) => kubelets[name]!.version);
  const apiServer = await resolveKubernetesBinary(
    'kube-apiserver',
    semver.rsort(releases)[0] ?? job.spec.kubernetes,
    options,
  );
  for (const [name, { version }] of Object.entries(kubelets)) {
    if (isWithinSkew(version, apiServer.version)) continue;
    const message = `Variant ${name} runs kubelet ${version}, outside the supported skew of API server ${apiServer.version}.`;
    reporter.onWarning({ code: 'version-skew', message });
  }
  return { shared: [apiServer, ...(await resolveNodeBinaries(options))], kubelets };
}

export function binaryOptions(
  { spec, file }: Job,
  architecture: string,
  { signal, onProgress }: Reporter,
): BinaryOptions {
  if (architecture !== 'amd64' && architecture !== 'arm64') {
    throw new NodebenchError(
      'input',
      `The node runs on amd64 and arm64, and this target is ${architecture}.`,
    );
  }
  const { folder, mirror } = spec.binaries;
  return { architecture, folder: folder && pathFrom(file, folder), mirror, signal, onProgress };
}
