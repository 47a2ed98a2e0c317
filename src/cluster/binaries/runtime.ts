import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import { OCI_RUNTIMES } from '../../experiment/runtime.js';
import type { Binary, BinaryOptions } from './binary.js';
import { containerdComponent, CRUN_COMPONENT, RUNC_COMPONENT } from './components.js';
import { obtain } from './obtain.js';
import { adoptProgram, ownBinaries } from './own.js';

/** containerd, its shim and ctr. `wanted` is a version or an absolute folder. */
export async function resolveContainerd(
  wanted: string | undefined,
  options: BinaryOptions,
): Promise<Binary[]> {
  if (wanted && isAbsolute(wanted)) return containerdIn(wanted, options);
  const component = containerdComponent(wanted);
  const own = await ownBinaries(component, options);
  if (own && (!wanted || semver.satisfies(semver.coerce(own[0]!.version) ?? '', wanted))) return own;
  return wanted ? obtain(component, options) : defaultContainerd(options);
}

/** The program, followed by any libraries of its own. */
export async function resolveOciRuntime(
  wanted: string | undefined,
  options: BinaryOptions,
): Promise<Binary[]> {
  if (wanted && isAbsolute(wanted)) {
    const name = OCI_RUNTIMES.find((each) => basename(wanted).includes(each)) ?? 'oci-runtime';
    return [await adoptProgram(name, wanted, options)];
  }
  const component = wanted === 'crun' ? CRUN_COMPONENT : RUNC_COMPONENT;
  return (await ownBinaries(component, options)) ?? obtain(component, options);
}

// Both a release's archive and `make` put the programs in bin.
async function containerdIn(folder: string, options: BinaryOptions): Promise<Binary[]> {
  const component = containerdComponent();
  const place = existsSync(join(folder, 'bin/containerd')) ? join(folder, 'bin') : folder;
  const binaries = await ownBinaries(component, { ...options, folder: place });
  if (binaries) return binaries;
  throw new NodebenchError('input', `${folder} has no containerd.`, {
    hint: `Name the folder that holds ${component.programs.join(', ')}.`,
  });
}

/** A machine that can get only 1.6, the first to serve CRI v1, still runs the jobs that name no version. */
async function defaultContainerd(options: BinaryOptions): Promise<Binary[]> {
  try {
    return await obtain(containerdComponent(), options);
  } catch (error) {
    const older = await obtain(containerdComponent('1.6'), options).catch(() => undefined);
    if (!older || options.signal?.aborted) throw error;
    options.onProgress?.(`Could not get containerd 1.7 or later; using ${older[0]!.version}`);
    return older;
  }
}
