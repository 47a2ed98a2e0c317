import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '../base/warning.js';
import {
  programContainerOf,
  SERVER_ADDRESS,
  type Case,
  type CaseDraft,
  type CasePlan,
  type Experiment,
  type PodPlan,
} from '../experiment/experiment.js';
import type { Driver } from '../experiment/drivers.js';
import { THREAD_VARIABLES } from '../experiment/facts.js';
import { containersOf } from '../experiment/pod-resources.js';
import type { Job } from '../job/load.js';
import type { Workload } from '../workload/workload.js';
import { planKubeletCase, type KubeletCaseInput } from './drivers/kubelet-case.js';
import { refuseMisfit } from './fit.js';
import { expectedPlacements } from './placement.js';
import { limitAdvice, refuseIdlePatches } from './pod-variants.js';
import type { PodDraft } from './pods.js';
import type { Scenarios } from './scenarios.js';
import type { PlannedVariant } from './variants.js';

const DISK_BENCHMARKS = /^(fio|ioping|iozone|bonnie\+\+|fileio)$/;

export interface CaseInput extends KubeletCaseInput {
  scenarios: Scenarios;
}

/** Every workload in each of its scenarios, with the pods that each variant runs for it. */
export function planCases(
  input: CaseInput,
): Pick<Experiment, 'images' | 'warmUp'> & { cases: CaseDraft[]; warnings: Warning[] } {
  const { job, workloads, scenarios, variants, provider } = input;
  const hasCgroups = provider.capabilities.kubernetes;
  const images: Experiment['images'] = {};
  const notes = new Map<string, Set<string>>();
  const allocatable = Math.min(...variants.map(({ allocatableMillicores }) => allocatableMillicores));
  const planOf = (drafts: readonly PodDraft[], variant: PlannedVariant): CasePlan => ({
    objects: drafts.flatMap(({ objects }) => objects),
    pods: drafts.map((draft, index): PodPlan => {
      const { name, role, metadata, spec, program } = draft;
      Object.assign(images, draft.images);
      notes.set(name, new Set([...(notes.get(name) ?? []), ...draft.notes]));
      return {
        name,
        role,
        metadata,
        spec,
        program,
        probed: expectedPlacements(spec, variant, { hasCgroups, isFirstPod: index === 0 }),
      };
    }),
  });
  const byVariant = (plan: (variant: PlannedVariant, index: number) => CasePlan): Case['plans'] =>
    Object.fromEntries(variants.map((variant, index) => [variant.name, plan(variant, index)]));
  const cases = workloads.listed.flatMap((listed, index): CaseDraft[] => {
    const { workload, entry } = listed;
    const { name, primary } = workload;
    if (workload.source.kind === 'driver') {
      const { planned, images: used } = planKubeletCase(input, index, workload, workload.source.driver);
      Object.assign(images, used);
      return [planned];
    }
    for (const variant of variants) refuseOverruledEnv(job, workload, variant);
    return (entry.scenarios ?? job.spec.scenarios).map((scenario) => {
      const plans = byVariant((variant, position) =>
        planOf(scenarios.draft(listed, scenario, position, allocatable), variant),
      );
      const planned: CaseDraft = {
        workload: name,
        scenario,
        primary,
        driver: driverOf(job, workload, plans),
        plans,
      };
      leaveUnfiltered(planned);
      if (entry.expect === 'rejected') return { ...planned, expectsRejection: true };
      refuseMisfit(job, index, planned, variants);
      return planned;
    });
  });
  const warmUp = planOf([scenarios.warmUp()], variants[0]!).pods[0]!;
  workloads.images.refuseUnused();
  refuseIdlePatches(cases, variants, workloads.variantPatches);
  const adapted = [...notes]
    .filter(([, clauses]) => clauses.size > 0)
    .map(([name, clauses]) => ({
      code: 'pod-adapted',
      message: `${name} does not run quite as written: ${[...clauses].join('; ')}.`,
    }));
  return {
    cases,
    warmUp,
    images,
    warnings: [
      ...adapted,
      ...limitAdvice(cases),
      ...workloads.listed.flatMap(({ workload }) => workloadAdvice(workload)),
    ],
  };
}

function driverOf(
  { file }: Job,
  { name, path, load, port, durationMs }: Workload,
  plans: Case['plans'],
): Driver {
  if (!load && !durationMs) return { kind: 'program' };
  const [server, driving] = Object.values(plans)[0]!.pods;
  const declared = programContainerOf(server!)!.ports?.find(({ protocol = 'TCP' }) => protocol === 'TCP');
  const listensOn = port ?? (load && declared?.containerPort);
  const hasProbes = Object.values(plans).every(({ pods }) =>
    containersOf(pods[0]!.spec).some(({ readinessProbe }) => readinessProbe),
  );
  if (load && !listensOn && !hasProbes)
    throw file.errorAt(
      path,
      `nothing tells when ${name} is ready for its load.`,
      'Add the `port` that it listens on, or a readiness probe.',
    );
  if (load && !JSON.stringify(driving!.spec).includes(SERVER_ADDRESS))
    throw file.errorAt(
      load.path,
      `the load of ${name} is not told where its server is.`,
      `Put '${SERVER_ADDRESS}' in its args or env. It runs in a pod of its own.`,
    );
  return { kind: 'server', port: listensOn, durationMs };
}

/** The probe's own seccomp filter would hold up a server's threads, and would blur a comparison of profiles. */
function leaveUnfiltered({ driver, plans }: CaseDraft): void {
  const pods = Object.values(plans).map((plan) => plan.pods[0]!);
  const profiles = pods.map(({ probed, program }) => probed[program!.container]!.seccomp);
  const isUnderTest = profiles.some((profile) => !isDeepStrictEqual(profile, profiles[0]));
  for (const { probed, program } of pods) {
    if (driver.kind === 'server' || isUnderTest) program!.unfiltered = true;
    if (driver.kind === 'server') program!.lasts = true;
    if (isUnderTest) probed[program!.container]!.seccomp ??= false;
  }
}

/** A workload's own `env` wins over its variant's, which would then silently change nothing. */
function refuseOverruledEnv({ file }: Job, workload: Workload, { name, spec }: PlannedVariant): void {
  const asked = [...Object.keys(spec.env ?? {}), ...(spec.threads ? THREAD_VARIABLES : [])];
  const overruled = asked.find((variable) => Object.hasOwn(workload.env, variable));
  if (!overruled) return;
  throw file.errorAt(
    [...workload.path, 'env', overruled],
    `${workload.name} sets ${overruled} itself, so variant ${name} could not change it.`,
    'Take it out of the workload, and set it in each variant.',
  );
}

function workloadAdvice({
  name,
  source,
  command = [],
  args = [],
  load,
  durationMs,
  disk,
}: Workload): Warning[] {
  if (source.kind === 'manifest' && source.template.isLasting && !load && !durationMs) {
    const message = `A trial of ${name} lasts until its container ${source.template.container} exits. If it never does, add a \`load\` or a \`duration\`.`;
    return [{ code: 'may-never-end', message }];
  }
  const words = [source.kind === 'binary' ? source.path : '', ...command, ...args];
  if (disk || !words.some((word) => DISK_BENCHMARKS.test(basename(word)))) return [];
  const message = `${name} looks like a disk benchmark, and its container's files may be in memory. Give it \`disk: /data\`, and have it write there.`;
  return [{ code: 'no-disk', message }];
}
