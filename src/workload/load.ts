import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseDurationMs } from '../base/duration.js';
import { packagePath } from '../base/package.js';
import { parseBytes } from '../base/quantity.js';
import { suggest } from '../base/suggestion.js';
import { pathFrom, requireDistinct, type Job } from '../job/load.js';
import type { WorkloadChoice, WorkloadEntry } from '../job/schema.js';
import { YamlFile, type KeyPath } from '../job/yaml-file.js';
import { STANDARD_METRICS } from '../result/standard-metrics.js';
import { definitionSchema, type Definition } from './definition.js';
import { readObjects, type WorkloadObject } from './objects.js';
import { readOwners } from './owners.js';
import { refuseMisspeltParams, resolveParams } from './params.js';
import { filesIn, sourceIn, type Source } from './source.js';

const DEFAULTS = { memory: '512Mi', seconds: 5, timeout: '10m' };
const AGGRESSOR = 'aggressor';

/** A definition with a job's choices applied. Paths are absolute; `{{params}}` are not filled in yet. */
export interface Workload extends Pick<Definition, 'command' | 'args' | 'cpus' | 'threads'> {
  name: string;
  /** Unlike its name, no other workload of the job has it, not even as a neighbour. */
  id: string;
  definition: Definition;
  source: Source;
  params: Record<string, string>;
  env: Record<string, string>;
  files: Record<string, string>;
  resources: Record<string, string>;
  objects: WorkloadObject[];
  memoryBytes: number;
  timeoutMs: number;
  estimatedSeconds: number;
  primary: string;
  owners: string[];
}

/** One entry of a job's `workloads`. */
export interface ListedWorkload {
  entry: WorkloadEntry;
  workload: Workload;
  /** Its neighbour when colocated. */
  neighbour: Workload;
}

export interface JobWorkloads {
  listed: ListedWorkload[];
  aggressor: Workload;
}

export function builtInWorkloadNames(): string[] {
  return readdirSync(packagePath('workloads')).filter(
    (name) => name !== AGGRESSOR && existsSync(packagePath(`workloads/${name}/workload.yaml`)),
  );
}

export async function loadWorkloads({ spec, file }: Job): Promise<JobWorkloads> {
  const listed: ListedWorkload[] = [];
  for (const [index, entry] of spec.workloads.entries()) {
    const workload = await loadWorkload(entry, file, ['workloads', index]);
    workload.id = workload.name = entry.as ?? workload.name;
    const neighbour = entry.neighbour
      ? {
          ...(await loadWorkload(entry.neighbour, file, ['workloads', index, 'neighbour'])),
          id: `${workload.id}'s neighbour`,
        }
      : workload;
    listed.push({ entry, workload, neighbour });
  }
  const names = listed.map(({ workload }) => workload.name);
  requireDistinct(file, names, (index) => ['workloads', index], 'Tell them apart with `as: another-name`.');
  const aggressor = await loadWorkload({ path: packagePath(`workloads/${AGGRESSOR}`) }, file, []);
  return { listed, aggressor: { ...aggressor, id: 'the aggressor' } };
}

async function loadWorkload(choice: WorkloadChoice, jobFile: YamlFile, path: KeyPath): Promise<Workload> {
  const chosenSource = await sourceIn(choice, jobFile, path);
  const file = await findDefinition(choice, chosenSource !== undefined, jobFile, path);
  // Without a definition, the entry is an unmodified program with only what the probe measures.
  const definition = file?.parse(definitionSchema) ?? definitionSchema.parse({ name: choice.name });
  const source = chosenSource ?? (file && (await sourceIn(definition, file, [])));
  if (!source)
    throw (file ?? jobFile).errorAt(
      [],
      'nothing says what to run.',
      'Add build, image, archive, rootfs or binary.',
    );
  const params = resolveParams(definition, choice.params ?? {}, jobFile, [...path, 'params']);
  if (file) refuseMisspeltParams(definition, definition, file, []);
  refuseMisspeltParams(definition, choice, jobFile, path);
  const objects = readObjects([
    ...(file ? [{ fields: definition, file, path: [] }] : []),
    { fields: choice, file: jobFile, path },
  ]);
  if (objects.length > 0 && source.kind === 'pod-starts')
    throw jobFile.errorAt(path, `${definition.name} starts idle pods, which take no configMaps or secrets.`);
  const sizes = Object.entries(params).map(([name, value]) => definition.params[name]?.choices?.[value]);
  const size = <Key extends keyof typeof DEFAULTS>(key: Key): NonNullable<Definition[Key]> =>
    (sizes.find((candidate) => candidate?.[key])?.[key] ?? definition[key] ?? DEFAULTS[key]) as NonNullable<
      Definition[Key]
    >;
  return {
    name: choice.name ?? definition.name,
    id: definition.name,
    definition,
    source,
    params,
    command: choice.command ?? definition.command,
    args: choice.args ?? (choice.command ? undefined : definition.args),
    env: { ...definition.env, ...choice.env },
    files: { ...(file && filesIn(definition, file, [])), ...filesIn(choice, jobFile, path) },
    resources: { ...definition.resources, ...choice.resources },
    objects,
    cpus: choice.cpus ?? definition.cpus,
    threads: choice.threads ?? definition.threads,
    memoryBytes: parseBytes(choice.memory ?? size('memory'))!,
    timeoutMs: parseDurationMs(choice.timeout ?? size('timeout'))!,
    estimatedSeconds: size('seconds'),
    primary: primaryOf(definition, file ?? jobFile),
    owners: file ? await readOwners(dirname(file.path)) : [],
  };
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
    `${suggest(name, builtIn)} For your own, add path or image.`,
  );
}

function primaryOf({ primary, metrics }: Definition, file: YamlFile): string {
  const taken = Object.keys(metrics).find((name) => Object.hasOwn(STANDARD_METRICS, name));
  if (taken)
    throw file.errorAt(
      ['metrics', taken],
      `nodebench measures a metric of this name itself: ${taken}.`,
      'Choose another.',
    );
  const known = [...Object.keys(metrics), ...Object.keys(STANDARD_METRICS)];
  if (primary === undefined || known.includes(primary)) return primary ?? known[0]!;
  throw file.errorAt(['primary'], `there is no metric ${primary}.`, suggest(primary, known));
}
