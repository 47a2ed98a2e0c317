import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../base/digest.js';
import { NodebenchError } from '../../base/errors.js';
import { mapValues } from '../../base/record.js';
import {
  describeKubeletBinary,
  resolveKubernetesBinary,
  resolveNodeBinaries,
  type Binary,
  type BinaryOptions,
} from '../../cluster/binaries/resolve.js';
import type { Experiment, Kubelet } from '../../experiment/experiment.js';
import { OCI_RUNTIMES, RUNTIME_PROGRAMS } from '../../experiment/runtime.js';
import { isWithinSkew } from '../../experiment/versions.js';
import type { Component } from '../../result/format.js';
import type { Inventory, TestbedContext } from '../testbed.js';

type Context = Omit<TestbedContext, 'onLost'>;

export interface NodePrograms {
  /** The API server and any controllers. */
  shared: Binary[];
  /** By variant name: the runtime, with etcd and the CNI plugins. */
  tools: Record<string, Binary[]>;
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
  const tools: Record<string, Binary[]> = {};
  for (const [index, { name, node }] of variants.entries()) {
    // Resolved once, so that a rebuild or a new package cannot come between variants that share a node.
    const alike = variants.slice(0, index).find((each) => isDeepStrictEqual(each.node.runtime, node.runtime));
    tools[name] = alike ? tools[alike.name]! : await resolveNodeBinaries(options, node.runtime);
  }
  return { shared: [apiServer], tools, kubelets };
}

/** `components` holds what is the same in every variant. */
export function describePrograms({
  shared,
  tools,
  kubelets,
}: NodePrograms): Pick<Inventory, 'components' | 'kubelets' | 'runtimes'> {
  const byVariant = mapValues(tools, (binaries) => componentsOf([...shared, ...binaries]));
  const all = Object.values(byVariant);
  return {
    components: pick(all[0]!, (name) => all.every((other) => isDeepStrictEqual(other[name], all[0]![name]))),
    kubelets: mapValues(kubelets, asComponent),
    runtimes: mapValues(byVariant, (programs) => pick(programs, (name) => RUNTIME_PROGRAMS.includes(name))),
  };
}

/** Most of crun is in its libraries, so its digest covers them. */
export function componentsOf(binaries: readonly Binary[]): Record<string, Component> {
  const programs = binaries.filter(({ name }) => !name.includes('.so'));
  const libraries = binaries.filter((binary) => !programs.includes(binary)).map(({ digest }) => digest);
  return Object.fromEntries(
    programs.map(({ name, version, digest }) => {
      const hasLibraries = name === 'crun' && libraries.length > 0;
      return [name, { version, digest: hasLibraries ? digestOf([digest, ...libraries].join()) : digest }];
    }),
  );
}

/** containerd starts whichever OCI runtime it finds under runc's name. */
export function nameInNode({ name }: Binary): string {
  return OCI_RUNTIMES.includes(name) ? 'runc' : name;
}

function pick(
  programs: Record<string, Component>,
  isKept: (name: string) => boolean,
): Record<string, Component> {
  return Object.fromEntries(Object.entries(programs).filter(([name]) => isKept(name)));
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
