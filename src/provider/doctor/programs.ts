import { existsSync, readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import { runsHere, type BinaryOptions } from '../../cluster/binaries/binary.js';
import { kubernetesComponent, NODE_COMPONENTS, type Component } from '../../cluster/binaries/components.js';
import { componentKey, findStored } from '../../cluster/binaries/store.js';
import { localHost } from '../../host/local.js';
import { pathFrom, type Job } from '../../job/load.js';
import { localCompiler, PROBE } from '../../workload/compile.js';
import { binaryOptions } from '../embedded/node-programs.js';
import type { Reporter } from '../provider.js';
import type { CompilerChoice } from '../ssh/compiler.js';
import { orProblem, type Finding } from './finding.js';

export async function thisMachinesCompiler({ spec }: Job): Promise<CompilerChoice> {
  return { place: 'local', description: 'on this machine', compiler: await localCompiler(spec.compiler) };
}

/** Builds the probe and throws it away, since a compiler that runs may still lack the static C library. */
export async function tryCompiler(
  { place, description, compiler }: CompilerChoice,
  job: Job,
): Promise<Finding[]> {
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-doctor-'));
  await compiler.compile(PROBE, join(folder, 'probe')).finally(() => rm(folder, { recursive: true }));
  const command = {
    named: '',
    local: ` with ${job.spec.compiler ?? (process.env.CC || 'cc')}`,
    target: ' with cc',
  };
  return [{ topic: 'compiler', level: 'ok', found: `programs are built ${description}${command[place]}` }];
}

/** Where each of the node's programs would come from. Nothing is fetched, so no source is known to have it. */
export function binaryFindings(job: Job, architecture: string, reporter: Reporter): Promise<Finding[]> {
  return orProblem('binaries', async () => {
    const options = binaryOptions(job, architecture, reporter);
    if (options.folder && !existsSync(options.folder)) {
      throw new NodebenchError('input', `The binaries folder ${options.folder} does not exist.`);
    }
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
      found: await originOf(component, options),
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

// In the order of src/cluster/binaries/resolve.ts.
async function originOf(component: Component, options: BinaryOptions): Promise<string> {
  const { name, accepts, condaPackage, debianPackage } = component;
  const { architecture, folder, mirror = process.env.NODEBENCH_MIRROR } = options;
  const own = folder && ownCopy(component, folder);
  if (own) return `from ${own}${name.startsWith('kube') ? `, if that is ${accepts}` : ''}`;
  const [stored] = (await findStored(componentKey(architecture, name), accepts)) ?? [];
  if (stored) return `${stored.version}, in the cache`;
  const packaged = runsHere(architecture);
  const sources = [
    packaged && condaPackage && (await hasAny('micromamba', 'mamba', 'conda')) && 'conda-forge',
    packaged && debianPackage && (await hasAny('apt-get')) && 'apt',
    mirror ? `the mirror at ${new URL(mirror).host}` : component.release(architecture).address.split('/')[0],
  ];
  return `${accepts}, to be fetched from ${sources.filter(Boolean).join(', else ')}`;
}

function ownCopy({ programs: [program], accepts }: Component, folder: string): string | undefined {
  const versions = program.startsWith('kube')
    ? readdirSync(folder).filter((entry) => semver.satisfies(entry, accepts))
    : [];
  return [...semver.rsort(versions), ''].map((version) => join(folder, version, program)).find(existsSync);
}

async function hasAny(...tools: string[]): Promise<boolean> {
  const script = 'for tool; do command -v "$tool" && exit; done; false';
  return (await localHost.run(['sh', '-c', script, 'sh', ...tools])).exitCode === 0;
}
