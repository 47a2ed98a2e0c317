import { formatCpuList } from '../base/cpuset.js';
import { packageVersion } from '../base/package.js';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import type { Plan } from '../plan/plan.js';
import type { Testbed } from '../testbed/testbed.js';
import { FORMAT_VERSION, type Run } from '../result/format.js';
import { writeRun, writeTrials } from '../result/writer.js';
import { digestWithObjects } from '../workload/objects.js';
import { removeArtefacts } from './artefacts.js';
import type { Recording } from './rounds.js';

export function describeRun(
  plan: Plan,
  testbed: Testbed,
  command: readonly string[] | undefined,
  warnings: Warning[],
): Run {
  const { job, seed, cells } = plan;
  const { JOB_NAME, BUILD_ID, GITHUB_WORKFLOW, GITHUB_RUN_ID } = process.env;
  const ci = { job: JOB_NAME ?? GITHUB_WORKFLOW, build: BUILD_ID ?? GITHUB_RUN_ID };
  return {
    formatVersion: FORMAT_VERSION,
    status: 'running',
    name: job.spec.name,
    provider: plan.provider.name,
    nodebenchVersion: packageVersion(),
    startedAt: new Date().toISOString(),
    rounds: plan.schedule.length,
    seed,
    command: command && [...command, '--seed', `${seed}`],
    ci: ci.job || ci.build ? ci : undefined,
    job: storedJob(plan),
    gate: plan.gate,
    variants: plan.variants.map(({ name, kubelet }) => ({ name, kubelet, addons: testbed.addons?.[name] })),
    workloads: plan.workloads.map((workload, index) => {
      const loaded = cells.find((cell) => cell.index === index)!.pod.workload;
      return { ...workload, digest: digestWithObjects(testbed.workloadDigest(loaded), loaded.objects) };
    }),
    fingerprint: {
      machine: plan.machine,
      reservedCpus: formatCpuList(plan.reservedCpus),
      components: testbed.components,
      variants: mapValues(testbed.kubelets, (kubelet) => ({ kubelet })),
    },
    warnings,
  };
}

export async function startRecording(directory: string, run: Run): Promise<Recording> {
  await removeArtefacts(directory);
  await writeTrials(directory, []);
  await writeRun(directory, run);
  return { directory, run, finishedRounds: new Set() };
}

/** The recording changes only once its file has. */
export async function endRecording(
  recording: Recording,
  ending: Pick<Run, 'status' | 'reason'>,
): Promise<void> {
  const run = { ...recording.run, ...ending, finishedAt: new Date().toISOString() };
  await writeRun(recording.directory, run);
  recording.run = run;
}

export function storedJob({ job, seed, schedule }: Plan): Record<string, unknown> {
  return withoutSecrets({ ...job.spec, seed, rounds: schedule.length });
}

// Results get published, and a job may hold a token in an environment variable or a mirror's address.
export function withoutSecrets(job: object): Record<string, unknown> {
  const hide = (key: string, item: unknown): unknown => {
    if (typeof item !== 'string') return item;
    return /token|secret|passw|credential|(api|access|private)_?key/i.test(key)
      ? '(hidden)'
      : item.replace(/(?<=:\/\/)[^/@\s]+@/g, '');
  };
  return JSON.parse(JSON.stringify(job, hide)) as Record<string, unknown>;
}
