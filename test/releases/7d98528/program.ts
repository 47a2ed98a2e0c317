// Uses every function, type and option that the release exports. It runs in a folder with job.yaml and example/.
import {
  compareRuns,
  compareVariants,
  loadJob,
  NodebenchError,
  planJob,
  readResultSet,
  runJob,
} from 'kube-nodebench';
import type {
  Analysis,
  CompareOptions,
  CompareRunsOptions,
  Comparison,
  ErrorCode,
  Finding,
  Job,
  LoadOptions,
  Plan,
  ResultSet,
  Run,
  RunEvent,
  RunOptions,
  Trial,
  Verdict,
  Warning,
} from 'kube-nodebench';

const describeWarning = ({ code, message }: Warning): string => `${code}: ${message}`;
const describeTrial = ({ status, workload, metrics }: Trial): string =>
  `${workload} ${status} ${typeof metrics.time_s}`;

function describeEvent(event: RunEvent): string | undefined {
  if (event.type === 'status') return event.message;
  if (event.type === 'warning') return describeWarning(event.warning);
  if (event.type === 'variant') return `round ${event.round}/${event.rounds} of ${event.variant}`;
  if (event.type === 'trial') return `${event.done}/${event.total} ${event.primary} ${event.remainingMs}`;
  return undefined;
}

const load: LoadOptions = {
  provider: 'process',
  target: undefined,
  rounds: 1,
  seed: 7,
  variants: [{ name: 'old' }, { name: 'new', kubelet: { cpuManagerPolicy: 'none' } }],
};
const job: Job = await loadJob('job.yaml', load);
const signal = new AbortController().signal;
const plan: Plan = await planJob(job, { signal });
console.log(job.name, plan.provider, plan.variants.map(({ name }) => name).join(), plan.rounds, plan.trials);
console.log(plan.workloads[0]?.primary, plan.machine.cpus.length > 0, plan.estimatedMs > 0);

const events: RunEvent[] = [];
const options: RunOptions = { out: 'out', resume: false, signal, onEvent: (event) => events.push(event) };
const measured: ResultSet = await runJob(job, options);
const run: Run = measured.run;
console.log(run.status, run.seed, measured.trials.map(describeTrial).join());
for (const type of ['variant', 'trial']) {
  const described = events.filter((event) => event.type === type).map(describeEvent);
  console.log(type, described.length, described.join().includes('undefined'));
}

const stored = await readResultSet('example');
const compare: CompareOptions = { baseline: 'none', threshold: 0.02 };
const analysis: Analysis = compareVariants(stored, compare);
console.log(analysis.findings.map(({ kind }: Finding) => kind).join());
for (const { workload, metric, verdict, change } of analysis.comparisons.filter((c: Comparison) => c.gating))
  console.log(workload, metric, verdict satisfies Verdict, change?.toFixed(3));

const forced: CompareRunsOptions = { threshold: 0.05, force: true };
console.log(compareRuns(stored, stored, forced).threshold, stored.warnings?.map(describeWarning).length);

await loadJob('no-such-job').catch((error: unknown) => {
  if (error instanceof NodebenchError) console.log(error.code satisfies ErrorCode, typeof error.hint);
});
