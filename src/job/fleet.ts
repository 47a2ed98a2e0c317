import { NodebenchError } from '../base/errors.js';
import { isRecord } from '../base/record.js';
import { suggest } from '../base/suggestion.js';
import type { Job } from './load.js';
import type { JobSpec, PlacedTarget, WorkloadEntry } from './schema.js';
import type { KeyPath, YamlFile } from './yaml-file.js';

export const DEFAULT_CONCURRENCY = 4;

/** A job with `targets`, as an ordinary job for each. */
export interface Fleet {
  name: string;
  concurrency: number;
  targets: { name: string; job: Job }[];
}

function isFleet(loaded: Job | Fleet): loaded is Fleet {
  return 'targets' in loaded;
}

/** The ordinary job of a target. Its errors point at the target's own lines, where those apply. */
export function placeJob(
  { spec, file, sweep }: Job,
  { name, overrides = {}, ...target }: PlacedTarget,
  index: number,
): Job {
  const { workloads = {}, variants = {}, ...general } = overrides;
  const at = ['targets', index, 'overrides'];
  const names = {
    workloads: spec.workloads.map(entryName),
    variants: spec.variants.map((each) => each.name),
  };
  for (const key of ['workloads', 'variants'] as const) {
    const unknown = Object.keys(overrides[key] ?? {}).find((each) => !names[key].includes(each));
    if (unknown === undefined) continue;
    const message = `target ${name} overrides ${unknown}, which is not one of the job's ${key}.`;
    throw file.errorAt([...at, key, unknown], message, suggest(unknown, names[key]));
  }
  const amended = <Item extends object>(item: Item, over: object = {}): Item =>
    mergeKeepingRemovals(item, over) as Item;
  const placed: JobSpec = {
    ...amended(spec, general),
    target,
    variants: spec.variants.map((variant) => amended(variant, variants[variant.name])),
    workloads: spec.workloads.map((entry) => amended(entry, workloads[entryName(entry)])),
  };
  return {
    // A name of its own keeps each target a separate series in `history`.
    spec: { ...placed, name: `${spec.name}.${name}` },
    sweep,
    file: file.redirected((path) => {
      const [key, position, ...rest] = path;
      if (key === 'target') return ['targets', index, ...path.slice(1)];
      const isListed = (key === 'workloads' || key === 'variants') && typeof position === 'number';
      const overridden = isListed ? [key, names[key][position] ?? '', ...rest] : path;
      return path.length > 0 && holds(overrides, overridden) ? [...at, ...overridden] : path;
    }),
  };
}

/** The one job that a command for a single target works on. */
export function chooseTarget(loaded: Job | Fleet, name: string | undefined, file: YamlFile): Job {
  if (!isFleet(loaded)) {
    if (name === undefined) return loaded;
    throw new NodebenchError('input', `${file.path} has no \`targets\` to choose ${name} from.`);
  }
  const names = loaded.targets.map((target) => target.name);
  const chosen = loaded.targets.find((target) => target.name === name);
  if (chosen) return chosen.job;
  if (name !== undefined)
    throw file.errorAt(['targets'], `there is no target ${name}.`, suggest(name, names));
  throw file.errorAt(
    ['targets'],
    'this works on one target at a time.',
    `Choose one with --target: ${names.join(', ')}.`,
  );
}

function entryName({ as, name, path = '' }: WorkloadEntry): string {
  return (
    as ??
    name ??
    path
      .replace(/\/*(workload\.yaml)?$/, '')
      .split('/')
      .at(-1)!
  );
}

// A kubelet field's null must last until the job's and the variant's settings are merged.
function mergeKeepingRemovals(base: object, over: object): Record<string, unknown> {
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(over) as [string, unknown][]) {
    const under = merged[key];
    merged[key] = isRecord(value) && isRecord(under) ? mergeKeepingRemovals(under, value) : value;
  }
  return merged;
}

function holds(data: unknown, [key, ...rest]: KeyPath): boolean {
  if (key === undefined || Array.isArray(data)) return true;
  return isRecord(data) && Object.hasOwn(data, key) && holds(data[String(key)], rest);
}
