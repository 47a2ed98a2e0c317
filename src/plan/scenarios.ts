import { threadsPerCore, type Machine } from '../base/machine.js';
import { MEBIBYTE, parseMillicores } from '../base/quantity.js';
import { SERVER_ADDRESS } from '../experiment/experiment.js';
import { podRequestOf } from '../experiment/pod-resources.js';
import type { Capabilities } from '../experiment/target.js';
import { minorOf } from '../experiment/versions.js';
import type { Job } from '../job/load.js';
import type { Scenario } from '../job/values.js';
import type { JobWorkloads, ListedWorkload, Workload } from '../workload/workload.js';
import { draftPod, type PodDraft, type PodSetting } from './pods.js';
import { MIN_NEIGHBOUR_MILLICORES } from './reservation.js';

// A memory aggressor's worker streams through 64 MiB.
const AGGRESSOR_BYTES = { base: 32 * MEBIBYTE, cpu: MEBIBYTE, memory: 66 * MEBIBYTE };

/** Drafts each scenario's pods. Those beside the measured one are the same in every variant. */
export class Scenarios {
  readonly #job: Job;
  readonly #workloads: JobWorkloads;
  readonly #machine: Machine;
  readonly #setting: PodSetting;

  /** `machine` is the smallest of the variants'. */
  constructor(job: Job, workloads: JobWorkloads, machine: Machine, capabilities: Capabilities) {
    this.#job = job;
    this.#workloads = workloads;
    this.#machine = machine;
    const versions = job.spec.variants.map(({ kubernetes = job.spec.kubernetes }) => kubernetes);
    this.#setting = {
      images: workloads.images,
      capabilities,
      version: versions.sort((a, b) => minorOf(a) - minorOf(b))[0]!,
    };
  }

  /** The most that a workload and its load ask for by themselves. */
  ownMillicores(workload: Workload): number {
    if (workload.source.kind === 'driver') return 0;
    const load = workload.load ? podRequestOf(this.#load(workload, 0).spec, 'cpu') : 0;
    return (
      load +
      Math.max(
        ...this.#job.spec.variants.map((_, index) =>
          podRequestOf(this.#measured(workload, index).spec, 'cpu'),
        ),
      )
    );
  }

  draft(
    { workload, entry, neighbour }: ListedWorkload,
    scenario: Scenario,
    variant: number,
    allocatableMillicores: number,
  ): PodDraft[] {
    const spare = allocatableMillicores - this.ownMillicores(workload);
    // A load without a request of its own gets half, so that it has the same weight in every scenario.
    const isLoadSized = !workload.load || podRequestOf(this.#load(workload, 0).spec, 'cpu') > 0;
    const loadMillicores = isLoadSized
      ? 0
      : Math.min(1000, Math.max(MIN_NEIGHBOUR_MILLICORES, Math.floor(spare / 2)));
    const own = [
      this.#measured(workload, variant),
      ...(workload.load ? [this.#load(workload, loadMillicores)] : []),
    ];
    if (scenario === 'alone') return own;
    const { workers = this.#machine.cpus.length, cpus } = this.#job.spec.aggressor;
    const asked = scenario === 'colocated' ? entry.neighbour?.cpus : cpus;
    const millicores =
      asked === undefined
        ? Math.max(MIN_NEIGHBOUR_MILLICORES, spare - loadMillicores)
        : parseMillicores(asked)!;
    const beside = { role: 'neighbour', qos: 'Burstable', millicores } as const;
    if (scenario === 'colocated') {
      if (neighbour.load ?? neighbour.durationMs) {
        const message = `${neighbour.name} never ends, so it cannot be a colocated neighbour.`;
        throw this.#job.file.errorAt(neighbour.path, message, 'Name another `neighbour`.');
      }
      return [...own, draftPod(neighbour, { ...beside, repeats: true }, this.#setting)];
    }
    const mode = scenario === 'aggressor' ? 'cpu' : 'memory';
    const memoryBytes = AGGRESSOR_BYTES.base + workers * AGGRESSOR_BYTES[mode];
    const choices = { ...beside, memoryBytes, threads: workers, args: [mode, `${workers}`] };
    return [...own, draftPod(this.#workloads.aggressor, choices, this.#setting)];
  }

  warmUp(): PodDraft {
    const choices = {
      role: 'neighbour',
      qos: 'Burstable',
      millicores: 10,
      memoryBytes: 64 * MEBIBYTE,
    } as const;
    return draftPod(this.#workloads.aggressor, choices, this.#setting);
  }

  #measured(workload: Workload, variant: number): PodDraft {
    const { threads, env } = this.#job.spec.variants[variant]!;
    const { commonPatch, variantPatches } = this.#workloads;
    // Half the node, in whole cores where that leaves any.
    const half = Math.floor(this.#machine.cpus.length / 2);
    const millicores =
      workload.cpus === undefined
        ? Math.max(1, half - (half % threadsPerCore(this.#machine))) * 1000
        : parseMillicores(workload.cpus)!;
    const choices = {
      role: 'measured',
      qos: 'Guaranteed',
      millicores,
      threads,
      env,
      commonPatch,
      variantPatch: variantPatches[variant],
    } as const;
    return withServiceNames(draftPod(workload, choices, this.#setting), workload, '127.0.0.1');
  }

  #load(server: Workload, fallbackMillicores: number): PodDraft {
    const load = server.load!;
    const size =
      load.cpus === undefined
        ? ({ qos: 'Burstable', millicores: fallbackMillicores } as const)
        : ({ qos: 'Guaranteed', millicores: parseMillicores(load.cpus)! } as const);
    return withServiceNames(draftPod(load, { role: 'load', ...size }, this.#setting), server, SERVER_ADDRESS);
  }
}

/** No name server runs, so the names of a manifest's Services go in /etc/hosts. */
function withServiceNames(pod: PodDraft, { source }: Workload, ip: string): PodDraft {
  const hostnames = source.kind === 'manifest' ? source.template.hostnames : [];
  if (hostnames.length > 0) (pod.spec.hostAliases ??= []).push({ ip, hostnames });
  return pod;
}
