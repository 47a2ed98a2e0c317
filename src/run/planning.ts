import { randomInt } from 'node:crypto';
import type { Reporter } from '../base/reporter.js';
import { sourcesOf } from '../collect/sources.js';
import { providerOptionsOf, type ProviderOptions } from '../experiment/target.js';
import { usesAddons } from '../job/addons.js';
import { refuseOldRuntime } from '../features/proof.js';
import type { Job } from '../job/load.js';
import { MAX_SEED } from '../job/schema.js';
import { makePlan, type Plan, type PlanInput } from '../plan/plan.js';
import { refuseUnsupported } from '../plan/support.js';
import { removeJournalledLeftovers } from '../provider/cleanup.js';
import type { Provider } from '../provider/provider.js';
import { selectProvider } from '../provider/select.js';
import { tearDown } from '../provider/tear-down.js';
import type { OpenedTestbed } from '../testbed/testbed.js';
import { loadWorkloads } from '../workload/load.js';
import { reporterFor, type Observer } from './events.js';
import { refuseUnlikeNodes } from './node-settings.js';
import { checkPrograms } from './program-checks.js';
import { changesSince } from './repeat/changes.js';

export interface GatheredInput extends PlanInput {
  provider: Provider;
  options: ProviderOptions;
}

/** A plan and its running testbed. */
export interface Bench extends OpenedTestbed {
  plan: Plan;
  /** Also aborts when the node fails. */
  signal: AbortSignal;
  podTimeoutMs: number;
}

/** Validates a job against its target and decides its trials. Changes nothing and needs no root. */
export async function planJob(job: Job, observer: Observer = {}): Promise<Plan> {
  const plan = makePlan(await gatherPlanInput(job, reporterFor(observer), { startsNode: false }));
  return {
    ...plan,
    warnings: [...plan.warnings, ...(await checkPrograms(plan)), ...(await changesSince(plan))],
  };
}

export async function gatherPlanInput(
  job: Job,
  reporter: Reporter,
  { seed = randomInt(MAX_SEED), startsNode = true }: { seed?: number | undefined; startsNode?: boolean } = {},
): Promise<GatheredInput> {
  const workloads = await loadWorkloads(job);
  const options = providerOptionsOf(job);
  const provider = await selectProvider(options.target, reporter, { startsNode });
  // Before the target is asked anything, so that a job which can never run there fails at once.
  refuseUnsupported(job, workloads, provider);
  const addons = usesAddons(job.spec)
    ? await (await import('../addons/load.js')).loadAddons(job, provider)
    : undefined;
  for (const source of sourcesOf(job))
    await (await import('../collect/scrape/secrets.js')).readSecrets(source);
  const nodes = await provider.inspectNodes?.(options, reporter);
  if (nodes) refuseUnlikeNodes(job, nodes);
  const machine = nodes?.[0]?.machine ?? (await provider.inspect(options, reporter));
  return { job, workloads, provider, options, machine, nodes, addons, seed };
}

/** Lends a running node, and leaves nothing of it behind however `use` ends. `approve` may throw before it starts. */
export async function withBench<T>(
  input: GatheredInput,
  reporter: Reporter,
  use: (bench: Bench) => Promise<T>,
  approve?: (plan: Plan) => void,
): Promise<T> {
  const { provider, options } = input;
  await removeJournalledLeftovers(reporter);
  reporter.signal.throwIfAborted();
  const acquired = await provider.acquire(options, reporter);
  try {
    // Planned again, since a machine that had to be created was known only by its description.
    const plan = makePlan({ ...input, machine: acquired.machine, nodes: acquired.nodes });
    approve?.(plan);
    for (const warning of plan.warnings) reporter.onWarning(warning);
    const lost = new AbortController();
    const { binaries, timeouts } = options;
    const opened = await acquired.open(plan.experiment, {
      ...reporter,
      binaries,
      timeouts,
      onLost: (cause) => lost.abort(cause),
    });
    try {
      const { runtimes, components } = opened.inventory;
      for (const variant of plan.experiment.variants)
        refuseOldRuntime(variant, runtimes?.[variant.name] ?? components);
      const signal = AbortSignal.any([reporter.signal, lost.signal]);
      return await use({ ...opened, plan, signal, podTimeoutMs: timeouts.podMs });
    } finally {
      await tearDown(() => opened.testbed.close(), reporter);
    }
  } finally {
    await tearDown(() => acquired.release(), reporter);
  }
}
