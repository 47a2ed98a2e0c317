import { relative } from 'node:path';
import { formatCpuList } from '../base/cpuset.js';
import { packagePath, packageVersion } from '../base/package.js';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { storedForm } from '../experiment/stored.js';
import type { Plan } from '../plan/plan.js';
import { imageOf } from '../plan/base-pod.js';
import { FORMAT_VERSION, type Run } from '../result/format.js';
import type { Inventory } from '../testbed/testbed.js';
import { digestOfProgram } from '../workload/command-line.js';
import { digestWithObjects } from '../workload/objects.js';

/** The run as it starts. Without an inventory it lacks what is known only once all is fetched and built. */
export function describeRun(
  plan: Plan,
  inventory?: Inventory,
  { command, warnings = [] }: { command?: readonly string[] | undefined; warnings?: Warning[] } = {},
): Run {
  const { job, seed, experiment, schedule, budget } = plan;
  const { JOB_NAME, BUILD_ID, GITHUB_WORKFLOW, GITHUB_RUN_ID } = process.env;
  const ci = { job: JOB_NAME ?? GITHUB_WORKFLOW, build: BUILD_ID ?? GITHUB_RUN_ID };
  const { images = {}, kubelets = {}, components, runtimes, addons } = inventory ?? {};
  const isReadyJob = job.file.path.startsWith(packagePath('jobs'));
  return {
    formatVersion: FORMAT_VERSION,
    status: 'running',
    name: job.spec.name,
    provider: plan.provider.name,
    nodebenchVersion: packageVersion(),
    startedAt: new Date().toISOString(),
    rounds: budget ? 0 : schedule.length,
    budget: budget && { ...budget, spentSeconds: 0, settled: [] },
    seed,
    command: command && [...command, '--seed', `${seed}`],
    ci: ci.job || ci.build ? ci : undefined,
    job: { ...job.spec, seed, rounds: budget ? undefined : schedule.length },
    jobFile: isReadyJob ? undefined : relative('.', job.file.path),
    experiment: storedForm(
      experiment,
      mapValues(images, ({ digest }) => digest),
    ),
    gate: plan.gate,
    variants: experiment.variants.map(({ name, node, features }) => ({
      name,
      kubelet: node.kubelet.config,
      addons: addons?.[name],
      sweep: job.sweep?.[name],
      features: features?.map(({ name: feature, idle }) => ({
        name: feature,
        status: 'configured',
        evidence: idle,
      })),
    })),
    workloads: plan.workloads.map((info, index) => {
      const { workload } = plan.loaded.listed[index]!;
      const image = images[imageOf(workload)];
      return {
        ...info,
        digest: image && digestWithObjects(digestOfProgram(workload, image), workload.objects),
      };
    }),
    fingerprint: {
      machine: plan.machine,
      reservedCpus: formatCpuList(experiment.reservedCpus),
      components,
      variants: mapValues(kubelets, (kubelet, name) => ({ kubelet, runtime: runtimes?.[name] })),
    },
    warnings,
  };
}
