import type { WorkloadEntry } from '../job/schema.js';
import type { KeyPath } from '../job/yaml-file.js';
import type { Definition } from './definition.js';
import type { NamedImages } from './named-images.js';
import type { WorkloadObject } from './objects.js';
import type { Patch } from './patches.js';
import type { Source } from './source.js';

/** A definition with a job's choices applied. Paths are absolute; `{{params}}` are not filled in yet. */
export interface Workload extends Pick<
  Definition,
  'command' | 'args' | 'cpus' | 'threads' | 'port' | 'disk'
> {
  name: string;
  /** Unlike its name, no other workload of the job has it, not even as a neighbour. */
  id: string;
  /** Its entry in the job. */
  path: KeyPath;
  /** With the job's `metrics` and `check` merged in. */
  definition: Definition;
  source: Source;
  params: Record<string, string>;
  env: Record<string, string>;
  files: Record<string, string>;
  /** Extended ones, as request and limit. */
  resources: Record<string, string>;
  /** Its own `resources` and `pod`, the definition's first. */
  patches: Patch[];
  objects: WorkloadObject[];
  memoryBytes: number;
  /** False when `memoryBytes` is only a default. */
  statesMemory: boolean;
  timeoutMs: number;
  /** Set for a program that is stopped after this long. */
  durationMs: number | undefined;
  /** What drives it, if it is a server. */
  load: Workload | undefined;
  /** Undefined when nothing says how long it runs. */
  estimatedSeconds: number | undefined;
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
  images: NamedImages;
  /** The job's own `resources` and `pod`, for every variant. */
  commonPatch: Patch;
  /** In the order of the variants. */
  variantPatches: Patch[];
}
