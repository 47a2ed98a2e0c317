import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kubernetesComponent, NODE_COMPONENTS } from '../cluster/binaries/components.js';
import { describeOrigin } from '../cluster/binaries/origin.js';
import { pathFrom, type Job } from '../job/load.js';
import { PROBE } from '../workload/compile.js';
import type { CompilerChoice } from '../provider/compiler.js';
import { binaryOptions } from '../testbed/embedded/node-programs.js';
import type { Reporter } from '../provider/provider.js';
import { orProblem, type Finding } from './finding.js';

/** Builds the probe and throws it away, since a compiler that runs may still lack the static C library. */
export async function tryCompiler({ description, compiler }: CompilerChoice): Promise<Finding[]> {
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-doctor-'));
  await compiler.compile(PROBE, join(folder, 'probe')).finally(() => rm(folder, { recursive: true }));
  return [{ topic: 'compiler', level: 'ok', found: `programs are built ${description}` }];
}

/** Where each of the node's programs would come from. */
export function binaryFindings(job: Job, architecture: string, reporter: Reporter): Promise<Finding[]> {
  return orProblem('binaries', async () => {
    const options = binaryOptions(job, architecture, reporter);
    const { variants, kubernetes } = job.spec;
    const releases = variants.filter(({ kubeletBinary }) => !kubeletBinary);
    const versions = [...new Set(releases.map((variant) => variant.kubernetes ?? kubernetes))];
    const newest = versions.toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0] ?? kubernetes;
    const components = [
      ...versions.map((version) => kubernetesComponent('kubelet', version)),
      kubernetesComponent('kube-apiserver', newest),
      ...NODE_COMPONENTS,
    ];
    const origins = components.map(async (component): Promise<Finding> => ({
      topic: component.name,
      level: 'ok',
      found: await describeOrigin(component, options),
    }));
    const patched = variants.flatMap(({ kubeletBinary }) =>
      kubeletBinary ? [pathFrom(job.file, kubeletBinary)] : [],
    );
    return [...patched.map(ownKubeletFinding), ...(await Promise.all(origins))];
  });
}

function ownKubeletFinding(path: string): Finding {
  return existsSync(path)
    ? { topic: 'kubelet', level: 'ok', found: `from ${path}` }
    : {
        topic: 'kubelet',
        level: 'problem',
        found: `${path} does not exist`,
        meaning: 'Check `kubeletBinary`.',
      };
}
