import { NodebenchError } from '../../base/errors.js';
import {
  describeKubeletBinary,
  resolveKubernetesBinary,
  resolveNodeBinaries,
  type Binary,
  type BinaryOptions,
} from '../../cluster/binaries/resolve.js';
import type { Experiment, Kubelet } from '../../experiment/experiment.js';
import { isWithinSkew } from '../../experiment/versions.js';
import type { Component } from '../../result/format.js';
import type { TestbedContext } from '../testbed.js';

type Context = Omit<TestbedContext, 'onLost'>;

export interface NodePrograms {
  /** The API server, etcd, the runtime and their tools. */
  shared: Binary[];
  /** By variant name. */
  kubelets: Record<string, Binary>;
}

export async function resolveNodePrograms(
  { variants, apiServer: version }: Experiment,
  architecture: string,
  context: Context,
): Promise<NodePrograms> {
  const options = binaryOptions(architecture, context);
  const kubelets: Record<string, Binary> = {};
  for (const { name, node } of variants) kubelets[name] = await resolveKubelet(node.kubelet, options);
  const apiServer = await resolveKubernetesBinary('kube-apiserver', version, options);
  warnOfSkew(kubelets, apiServer.version, context);
  return { shared: [apiServer, ...(await resolveNodeBinaries(options))], kubelets };
}

export function resolveKubelet({ version, binary }: Kubelet, options: BinaryOptions): Promise<Binary> {
  return binary
    ? describeKubeletBinary(binary, options)
    : resolveKubernetesBinary('kubelet', version, options);
}

/** Planning has refused a release that is too old, so this concerns a patched build or a given node image. */
export function warnOfSkew(
  kubelets: Record<string, Component>,
  apiServer: string,
  { onWarning }: Context,
): void {
  for (const [name, { version }] of Object.entries(kubelets)) {
    if (isWithinSkew(version, apiServer)) continue;
    const message = `Variant ${name} runs kubelet ${version}, outside the supported skew of API server ${apiServer}.`;
    onWarning({ code: 'version-skew', message });
  }
}

export function binaryOptions(
  architecture: string,
  { binaries, signal, onProgress }: Context,
): BinaryOptions {
  if (architecture !== 'amd64' && architecture !== 'arm64') {
    throw new NodebenchError(
      'input',
      `The node runs on amd64 and arm64, and this target is ${architecture}.`,
    );
  }
  return { architecture, ...binaries, signal, onProgress };
}

export function asComponent({ version, digest }: Binary): Component {
  return { version, digest };
}
