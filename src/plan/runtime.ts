import { readFileSync, statSync } from 'node:fs';
import semver from 'semver';
import type { Warning } from '../base/warning.js';
import type { Runtime } from '../experiment/runtime.js';
import type { Capabilities } from '../experiment/target.js';
import { nodeSettingsIn } from '../job/containerd-config.js';
import { pathFrom, type Job } from '../job/load.js';
import { isRuntimePath, type RuntimeSpec } from '../job/runtime-keys.js';
import type { KeyPath } from '../job/yaml-file.js';

const MAX_CONFIG_BYTES = 256 * 1024;

const HINTS = {
  oci: 'Write runc, crun, or the path of a program.',
  containerd: 'Write a version like 1.7 or 2.1.9, or the folder that holds containerd.',
  config: 'Paths are relative to this file.',
};

/** A variant's keys over the job's, with absolute paths. */
export function planRuntime(job: Job, index: number): Runtime {
  const [oci, containerd] = [valueOf(job, index, 'oci'), valueOf(job, index, 'containerd')];
  // The first to serve CRI v1, which is all that kubelets speak since 1.26.
  if (containerd && !isRuntimePath('containerd', containerd) && !semver.intersects(containerd, '>=1.6')) {
    const message = `containerd ${containerd} is too old for these kubelets.`;
    throw job.file.errorAt(placeOf(job, index, 'containerd'), message, 'Use 1.6 or later.');
  }
  const config = configOf(job, index)?.config;
  return { ...(oci && { oci }), ...(containerd && { containerd }), ...(config && { config }) };
}

export function refuseForeignRuntime(
  { spec, file }: Job,
  provider: string,
  { ownsNode }: Capabilities,
): void {
  const index = spec.variants.findIndex(({ runtime }) => runtime);
  if (ownsNode || (!spec.runtime && index < 0)) return;
  throw file.errorAt(
    index < 0 ? ['runtime'] : ['variants', index, 'runtime'],
    `the ${provider} provider cannot change the container runtime.`,
    'Use a provider that starts its own node, such as local or ssh.',
  );
}

export function runtimeAdvice(job: Job): Warning[] {
  const messages = job.spec.variants.flatMap((_, index) => {
    const { path, replaced = [] } = configOf(job, index) ?? {};
    if (replaced.length === 0) return [];
    return `These settings of ${path} belong to its host, so the node keeps its own: ${replaced.join(', ')}.`;
  });
  return [...new Set(messages)].map((message) => ({ code: 'runtime-settings-replaced', message }));
}

export function configOf(
  job: Job,
  index: number,
): { path: string; config: string; replaced: string[] } | undefined {
  const path = valueOf(job, index, 'config');
  if (!path) return undefined;
  if (statSync(path).size > MAX_CONFIG_BYTES) {
    const message = `${path} is larger than the limit of ${MAX_CONFIG_BYTES / 1024} KiB.`;
    throw job.file.errorAt(placeOf(job, index, 'config'), message);
  }
  return { path, ...nodeSettingsIn(path, readFileSync(path, 'utf8')) };
}

function valueOf(job: Job, index: number, key: keyof RuntimeSpec): string | undefined {
  const value = job.spec.variants[index]!.runtime?.[key] ?? job.spec.runtime?.[key];
  if (value === undefined || !isRuntimePath(key, value)) return value?.replace(/^v/, '');
  const path = pathFrom(job.file, value);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (key === 'containerd' ? stats?.isDirectory() : stats?.isFile()) return path;
  const message = `${path} is not a ${key === 'containerd' ? 'folder' : 'file'}.`;
  throw job.file.errorAt(placeOf(job, index, key), message, HINTS[key]);
}

function placeOf({ spec }: Job, index: number, key: keyof RuntimeSpec): KeyPath {
  return [...(spec.variants[index]!.runtime?.[key] ? ['variants', index] : []), 'runtime', key];
}
