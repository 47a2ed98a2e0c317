import { threadsPerCore, type Machine } from '../base/machine.js';
import { MEBIBYTE, parseMillicores } from '../base/quantity.js';
import type { Case, CasePlan, Experiment, PodPlan } from '../experiment/experiment.js';
import { THREAD_VARIABLES } from '../experiment/facts.js';
import { PAUSE_IMAGE } from '../experiment/image-recipe.js';
import type { Job } from '../job/load.js';
import type { Scenario } from '../job/values.js';
import type { JobWorkloads, ListedWorkload, Workload } from '../workload/load.js';
import { refuseMisfit } from './fit.js';
import { expectedPlacements } from './placement.js';
import { planPodStarts } from './pod-starts.js';
import { CONTAINER_NAME, draftPod, type PodDraft } from './pods.js';
import { MIN_NEIGHBOUR_MILLICORES } from './reservation.js';
import type { PlannedVariant } from './variants.js';

// A memory aggressor's worker streams through 64 MiB.
const AGGRESSOR_BYTES = { base: 32 * MEBIBYTE, cpu: MEBIBYTE, memory: 66 * MEBIBYTE };

export interface CaseInput {
  job: Job;
  workloads: JobWorkloads;
  variants: readonly PlannedVariant[];
  hasCgroups: boolean;
}

/** Half the node, in whole cores where that leaves any. */
export function millicoresOf({ cpus, source }: Workload, machine: Machine): number {
  if (source.kind === 'pod-starts') return 0;
  if (cpus !== undefined) return parseMillicores(cpus)!;
  const half = Math.floor(machine.cpus.length / 2);
  return Math.max(1, half - (half % threadsPerCore(machine))) * 1000;
}

/** Every workload in each of its scenarios, with the pods that each variant runs for it. */
export function planCases(input: CaseInput): Pick<Experiment, 'cases' | 'images' | 'warmUp'> {
  const { job, workloads, variants, hasCgroups } = input;
  const images: Experiment['images'] = {};
  const planOf = (drafts: readonly PodDraft[], variant: PlannedVariant): CasePlan => ({
    objects: drafts.flatMap(({ objects }) => objects),
    pods: drafts.map(({ name, role, spec, program, images: used }, index): PodPlan => {
      Object.assign(images, used);
      return {
        name,
        role,
        spec,
        program,
        probed: expectedPlacements(spec, variant, { hasCgroups, isFirstPod: index === 0 }),
      };
    }),
  });
  const cases = workloads.listed.flatMap((listed, index): Case[] => {
    const { workload, entry } = listed;
    const { name, primary } = workload;
    const byVariant = (plan: (variant: PlannedVariant) => CasePlan): Case['plans'] =>
      Object.fromEntries(variants.map((variant) => [variant.name, plan(variant)]));
    if (workload.source.kind === 'pod-starts') {
      const spec = { containers: [{ name: CONTAINER_NAME, image: PAUSE_IMAGE }] };
      const plans = byVariant(() => ({ objects: [], pods: [{ name, role: 'measured', spec, probed: {} }] }));
      return [
        {
          workload: name,
          scenario: 'alone',
          primary,
          driver: planPodStarts(job, index, workload, variants),
          plans,
        },
      ];
    }
    for (const variant of variants) refuseOverruledEnv(job, index, workload, variant);
    return (entry.scenarios ?? job.spec.scenarios).map((scenario) => {
      const plans = byVariant((variant) => planOf(draftPods(input, listed, scenario, variant), variant));
      const planned: Case = { workload: name, scenario, primary, driver: { kind: 'program' }, plans };
      if (entry.expect === 'rejected') return { ...planned, expectsRejection: true };
      refuseMisfit(job, index, planned, variants);
      return planned;
    });
  });
  const warmUp = draftPod(workloads.aggressor, {
    role: 'neighbour',
    qos: 'Burstable',
    millicores: 10,
    memoryBytes: 64 * MEBIBYTE,
  });
  return { cases, warmUp: planOf([warmUp], variants[0]!).pods[0]!, images };
}

function draftPods(
  { job, workloads, variants }: CaseInput,
  { workload, entry, neighbour }: ListedWorkload,
  scenario: Scenario,
  { spec: { threads, env } }: PlannedVariant,
): PodDraft[] {
  // Pods are the same size in every variant, so the smallest node sizes them.
  const machine = variants
    .map((variant) => variant.machine)
    .sort((a, b) => a.cpus.length - b.cpus.length)[0]!;
  const millicores = millicoresOf(workload, machine);
  const measured = draftPod(workload, { role: 'measured', qos: 'Guaranteed', millicores, threads, env });
  if (scenario === 'alone') return [measured];
  const allocatable = Math.min(...variants.map(({ allocatableMillicores }) => allocatableMillicores));
  const { workers = machine.cpus.length, cpus } = job.spec.aggressor;
  const asked = scenario === 'colocated' ? entry.neighbour?.cpus : cpus;
  const beside = {
    role: 'neighbour',
    qos: 'Burstable',
    millicores:
      asked === undefined
        ? Math.max(MIN_NEIGHBOUR_MILLICORES, allocatable - millicores)
        : parseMillicores(asked)!,
  } as const;
  if (scenario === 'colocated') return [measured, draftPod(neighbour, { ...beside, repeats: true })];
  const mode = scenario === 'aggressor' ? 'cpu' : 'memory';
  const memoryBytes = AGGRESSOR_BYTES.base + workers * AGGRESSOR_BYTES[mode];
  return [
    measured,
    draftPod(workloads.aggressor, { ...beside, memoryBytes, threads: workers, args: [mode, `${workers}`] }),
  ];
}

/** A workload's own `env` wins over its variant's, which would then silently change nothing. */
function refuseOverruledEnv(
  { file }: Job,
  index: number,
  workload: Workload,
  { name, spec }: PlannedVariant,
): void {
  const asked = [...Object.keys(spec.env ?? {}), ...(spec.threads ? THREAD_VARIABLES : [])];
  const overruled = asked.find((variable) => Object.hasOwn(workload.env, variable));
  if (!overruled) return;
  throw file.errorAt(
    ['workloads', index, 'env', overruled],
    `${workload.name} sets ${overruled} itself, so variant ${name} could not change it.`,
    'Take it out of the workload, and set it in each variant.',
  );
}
