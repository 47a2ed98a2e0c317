import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseDurationMs } from '../base/duration.js';
import { packagePath } from '../base/package.js';
import { parseBytes } from '../base/quantity.js';
import { suggest } from '../base/suggestion.js';
import { pathFrom, requireDistinct, type Job } from '../job/load.js';
import type { WorkloadChoice } from '../job/workload-choice.js';
import { YamlFile, type KeyPath } from '../job/yaml-file.js';
import { definitionSchema, type Definition } from './definition.js';
import { NamedImages } from './named-images.js';
import { readObjects } from './objects.js';
import { refuseUntimable } from './own-timings.js';
import { readOwners } from './owners.js';
import { refuseMisspeltParams, resolveParams } from './params.js';
import { readPatch } from './patches.js';
import { primaryOf } from './primary.js';
import { filesIn, manifestIn, sourceIn } from './source.js';
import type { JobWorkloads, ListedWorkload, Workload } from './workload.js';

export type { JobWorkloads, ListedWorkload, Workload };

const DEFAULTS = { memory: '512Mi', timeout: '10m' };
const AGGRESSOR = 'aggressor';

export function builtInWorkloadNames(): string[] {
  return readdirSync(packagePath('workloads')).filter(
    (name) => name !== AGGRESSOR && existsSync(packagePath(`workloads/${name}/workload.yaml`)),
  );
}

export async function loadWorkloads(job: Job): Promise<JobWorkloads> {
  const { spec, file } = job;
  const listed: ListedWorkload[] = [];
  for (const [index, entry] of spec.workloads.entries()) {
    const path = ['workloads', index];
    const workload = await loadWorkload(entry, file, path);
    workload.id = workload.name = entry.as ?? workload.name;
    workload.load &&= { ...workload.load, id: `${workload.id}'s load`, path: [...path, 'load'] };
    const other = entry.neighbour && (await loadWorkload(entry.neighbour, file, [...path, 'neighbour']));
    listed.push({
      entry,
      workload,
      neighbour: other ? { ...other, id: `${workload.id}'s neighbour` } : workload,
    });
  }
  const names = listed.map(({ workload }) => workload.name);
  requireDistinct(file, names, (index) => ['workloads', index], 'Tell them apart with `as: another-name`.');
  const aggressor = await loadWorkload({ path: packagePath(`workloads/${AGGRESSOR}`) }, file, []);
  return {
    listed,
    aggressor: { ...aggressor, id: 'the aggressor' },
    images: await NamedImages.read(job),
    commonPatch: await readPatch(spec, file, []),
    variantPatches: await Promise.all(
      spec.variants.map((variant, index) => readPatch(variant, file, ['variants', index])),
    ),
  };
}

async function loadWorkload(
  choice: WorkloadChoice & { load?: WorkloadChoice | undefined },
  jobFile: YamlFile,
  path: KeyPath,
): Promise<Workload> {
  const chosenSource = await sourceIn(choice, jobFile, path);
  const file = await findDefinition(choice, chosenSource !== undefined, jobFile, path);
  // Without a definition, the entry is an unmodified program with only what the probe measures.
  const own = file?.parse(definitionSchema) ?? definitionSchema.parse({ name: choice.name });
  const definition = {
    ...own,
    metrics: { ...own.metrics, ...choice.metrics },
    timed: choice.timed ?? (choice.metrics ? undefined : own.timed),
    check: choice.check ?? own.check,
  };
  const listings = [
    ...(file ? [{ fields: own, file, path: [] }] : []),
    { fields: choice, file: jobFile, path },
  ];
  refuseUntimable(definition, choice.timed ? listings.at(-1)! : listings[0]!);
  const objects = readObjects(listings);
  const named = chosenSource ?? (file && (await sourceIn(definition, file, [])));
  if (!named)
    throw (file ?? jobFile).errorAt(
      [],
      'nothing says what to run.',
      'Add build, image, archive, rootfs, binary or manifest.',
    );
  const source = await manifestIn(named, { ...own, ...choice }, objects, (key, ...problem) =>
    jobFile.errorAt([...path, key], ...problem),
  );
  const params = resolveParams(definition, choice.params ?? {}, jobFile, [...path, 'params']);
  if (file) refuseMisspeltParams(definition, definition, file, []);
  refuseMisspeltParams(definition, choice, jobFile, path);
  if (objects.length > 0 && source.kind === 'driver')
    throw jobFile.errorAt(path, `${definition.name} starts idle pods, which take no configMaps or secrets.`);
  const sizes = Object.entries(params).map(([name, value]) => definition.params[name]?.choices?.[value]);
  const size = <Key extends 'memory' | 'seconds' | 'timeout'>(key: Key): Definition[Key] =>
    (sizes.find((candidate) => candidate?.[key])?.[key] ?? definition[key]) as Definition[Key];
  const { requests: _, limits: __, ...extended } = { ...definition.resources, ...choice.resources };
  const load = await loadLoad(choice.load, own.load, file, jobFile, [...path, 'load']);
  const duration = choice.duration ?? definition.duration;
  const durationMs = duration === undefined ? undefined : parseDurationMs(duration);
  if (load && durationMs)
    throw jobFile.errorAt(
      [...path, 'duration'],
      'a trial with a load ends when the load does.',
      'Remove duration.',
    );
  return {
    name: choice.name ?? definition.name,
    id: definition.name,
    path,
    definition,
    source,
    params,
    command: choice.command ?? definition.command,
    args: choice.args ?? (choice.command ? undefined : definition.args),
    env: { ...definition.env, ...choice.env },
    files: { ...(file && filesIn(definition, file, [])), ...filesIn(choice, jobFile, path) },
    resources: extended as Record<string, string>,
    patches: await Promise.all(
      listings.map((listing) => readPatch(listing.fields, listing.file, listing.path)),
    ),
    objects,
    cpus: choice.cpus ?? definition.cpus,
    threads: choice.threads ?? definition.threads,
    port: choice.port ?? definition.port,
    disk: choice.disk ?? definition.disk,
    memoryBytes: parseBytes(choice.memory ?? size('memory') ?? DEFAULTS.memory)!,
    statesMemory: (choice.memory ?? definition.memory) !== undefined,
    timeoutMs: parseDurationMs(choice.timeout ?? size('timeout') ?? DEFAULTS.timeout)!,
    durationMs,
    load,
    estimatedSeconds: load ? load.estimatedSeconds : durationMs ? durationMs / 1000 : size('seconds'),
    primary: primaryOf(listings, load),
    owners: file ? await readOwners(dirname(file.path)) : [],
  };
}

/** A job's `load` that names no program of its own amends the definition's. */
function loadLoad(
  chosen: WorkloadChoice | undefined,
  defined: WorkloadChoice | undefined,
  definitionFile: YamlFile | undefined,
  jobFile: YamlFile,
  path: KeyPath,
): Promise<Workload> | undefined {
  if (!chosen) return defined && loadWorkload(withName(defined), definitionFile!, ['load']);
  const { name, path: folder, image, archive, rootfs, binary, manifest } = chosen;
  if (!defined || (name ?? folder ?? image ?? archive ?? rootfs ?? binary ?? manifest))
    return loadWorkload(withName(chosen), jobFile, path);
  // Its paths are relative to its own file.
  const paths = (['path', 'archive', 'rootfs', 'binary', 'manifest'] as const).flatMap((key) =>
    defined[key] ? [[key, pathFrom(definitionFile!, defined[key])] as const] : [],
  );
  const amended = {
    ...defined,
    ...Object.fromEntries(paths),
    ...chosen,
    params: { ...defined.params, ...chosen.params },
  };
  return loadWorkload(withName(amended), jobFile, path);
}

function withName(load: WorkloadChoice): WorkloadChoice {
  return load.path === undefined ? { ...load, name: load.name ?? 'load' } : load;
}

async function findDefinition(
  { name, path: folder }: WorkloadChoice,
  hasSource: boolean,
  jobFile: YamlFile,
  path: KeyPath,
): Promise<YamlFile | undefined> {
  if (folder !== undefined) {
    const definitionPath = join(pathFrom(jobFile, folder.replace(/\/?workload\.yaml$/, '')), 'workload.yaml');
    if (existsSync(definitionPath)) return YamlFile.read(definitionPath);
    throw jobFile.errorAt(
      [...path, 'path'],
      `there is no ${definitionPath}.`,
      'Paths are relative to this file; `nodebench init workload` writes a start.',
    );
  }
  if (name === undefined)
    throw jobFile.errorAt(path, 'this workload has no name.', 'Add a name, or a path to its folder.');
  const builtIn = builtInWorkloadNames();
  if (builtIn.includes(name)) return YamlFile.read(packagePath(`workloads/${name}/workload.yaml`));
  if (hasSource) return undefined;
  throw jobFile.errorAt(
    [...path, 'name'],
    `${name} is not a built-in workload.`,
    `${suggest(name, builtIn)} For your own, add path, binary, image or manifest.`,
  );
}
