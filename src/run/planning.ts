import { randomInt } from 'node:crypto';
import { usesAddons } from '../job/addons.js';
import type { Job } from '../job/load.js';
import { usesMetricSources } from '../collect/sources.js';
import { MAX_SEED } from '../job/schema.js';
import { makePlan, type Plan, type PlanInput } from '../plan/plan.js';
import { refuseUnsupported } from '../plan/support.js';
import { removeJournalledLeftovers } from '../provider/cleanup.js';
import type { Provider, Reporter } from '../provider/provider.js';
import { selectProvider } from '../provider/select.js';
import { tearDown } from '../provider/tear-down.js';
import type { Testbed } from '../testbed/testbed.js';
import { loadWorkloads } from '../workload/load.js';
import { reporterFor, type Observer } from './events.js';
import { refuseUnlikeNodes } from './node-settings.js';
import { checkPrograms } from './program-checks.js';

export type Survey = PlanInput & { provider: Provider };

/** Validates a job against its target and decides its trials. Changes nothing and needs no root. */
export async function planJob(job: Job, observer: Observer = {}): Promise<Plan> {
  const plan = makePlan(await gatherPlanInput(job, reporterFor(observer)));
  return { ...plan, warnings: [...plan.warnings, ...(await checkPrograms(plan))] };
}

export async function gatherPlanInput(
  job: Job,
  reporter: Reporter,
  seed = randomInt(MAX_SEED),
): Promise<Survey> {
  const workloads = await loadWorkloads(job);
  const provider = await selectProvider(job.spec.target, reporter);
  // Before the target is asked anything, so that a job which can never run there fails at once.
  refuseUnsupported(job, workloads, provider);
  const addons = usesAddons(job.spec)
    ? await (await import('../addons/load.js')).loadAddons(job, provider)
    : undefined;
  if (usesMetricSources(job)) await (await import('./source-readings.js')).requireSourceSecrets(job);
  const nodes = await provider.inspectNodes?.(job, reporter);
  if (nodes) refuseUnlikeNodes(job, nodes);
  const machine = nodes?.[0]?.machine ?? (await provider.inspect(job, reporter));
  return { job, workloads, provider, machine, nodes, addons, seed };
}

/** Lends a running node, and leaves nothing of it behind however `use` ends. */
export async function withTestbed<T>(
  survey: Survey,
  reporter: Reporter,
  use: (testbed: Testbed, plan: Plan) => Promise<T>,
): Promise<T> {
  await removeJournalledLeftovers(reporter);
  reporter.signal.throwIfAborted();
  const acquired = await survey.provider.acquire(survey.job, reporter);
  try {
    // Planned again, since a machine that had to be created was known only by its description.
    const plan = makePlan({ ...survey, machine: acquired.machine, nodes: acquired.nodes });
    for (const warning of plan.warnings) reporter.onWarning(warning);
    const launched = plan.cells.flatMap(({ pod, neighbour }) =>
      neighbour ? [pod.workload, neighbour.workload] : [pod.workload],
    );
    const testbed = await acquired.open({
      variants: plan.variants,
      workloads: [...new Set([...launched, plan.warmUp])],
      reservedCpus: plan.reservedCpus,
    });
    try {
      return await use(testbed, plan);
    } finally {
      await tearDown(() => testbed.close(), reporter);
    }
  } finally {
    await tearDown(() => acquired.release(), reporter);
  }
}
