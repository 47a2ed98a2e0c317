import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  CNI_COMPONENT,
  containerdComponent,
  CRUN_COMPONENT,
  ETCD_COMPONENT,
  kubernetesComponent,
  RUNC_COMPONENT,
} from '../cluster/binaries/components.js';
import { describeOrigin } from '../cluster/binaries/origin.js';
import type { ProviderOptions } from '../experiment/target.js';
import { isRuntimePath } from '../job/runtime-keys.js';
import { PROBE } from '../workload/compile.js';
import type { CompilerChoice } from '../provider/compiler.js';
import { binaryOptions } from '../testbed/embedded/node-programs.js';
import type { Reporter } from '../base/reporter.js';
import { orProblem, type Finding } from './finding.js';

/** Builds the probe and throws it away, since a compiler that runs may still lack the static C library. */
export async function tryCompiler({ description, compiler }: CompilerChoice): Promise<Finding[]> {
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-doctor-'));
  await compiler.compile(PROBE, join(folder, 'probe')).finally(() => rm(folder, { recursive: true }));
  return [{ topic: 'compiler', level: 'ok', found: `programs are built ${description}` }];
}

/** Where each of the node's programs would come from. */
export function binaryFindings(
  options: ProviderOptions,
  architecture: string,
  reporter: Reporter,
): Promise<Finding[]> {
  return orProblem('binaries', async () => {
    const finding = binaryOptions(architecture, { ...options, ...reporter });
    const kubelets = options.nodes.map(({ kubelet }) => kubelet);
    const versions = [...new Set(kubelets.flatMap(({ binary, version }) => (binary ? [] : version)))];
    const chosen = (key: 'oci' | 'containerd', isPath: boolean): (string | undefined)[] =>
      [...new Set(options.nodes.map(({ runtime }) => runtime[key]))].filter(
        (value) => (value !== undefined && isRuntimePath(key, value)) === isPath,
      );
    const components = [
      ...versions.map((version) => kubernetesComponent('kubelet', version)),
      kubernetesComponent('kube-apiserver', options.apiServer),
      ETCD_COMPONENT,
      ...chosen('containerd', false).map((version) => containerdComponent(version?.replace(/^v/, ''))),
      ...new Set(chosen('oci', false).map((oci) => (oci === 'crun' ? CRUN_COMPONENT : RUNC_COMPONENT))),
      CNI_COMPONENT,
    ];
    const origins = components.map(async (component): Promise<Finding> => ({
      topic: component.name,
      level: 'ok',
      found: await describeOrigin(component, finding),
    }));
    const own = [
      ...kubelets.flatMap(({ binary }) => (binary ? ownFinding('kubelet', 'kubeletBinary', binary) : [])),
      ...(['containerd', 'oci'] as const).flatMap((key) =>
        chosen(key, true).map((path) => ownFinding('runtime', `runtime.${key}`, options.resolvePath(path!))),
      ),
    ];
    return [...own, ...(await Promise.all(origins))];
  });
}

function ownFinding(topic: string, key: string, path: string): Finding {
  return existsSync(path)
    ? { topic, level: 'ok', found: `from ${path}` }
    : { topic, level: 'problem', found: `${path} does not exist`, meaning: `Check \`${key}\`.` };
}
