import { criterionFor, ruleApplies } from '../../analysis/rules.js';
import type { Warning } from '../../base/warning.js';
import { drivesKubelet } from '../../experiment/drivers.js';
import type { Experiment } from '../../experiment/experiment.js';
import type { Gate, WorkloadInfo } from '../../result/format.js';
import { minimumRounds } from '../../stats/rounds.js';
import { countGatingMetrics } from '../gate.js';
import { plannerOf } from './drivers.js';
import type { KubeletCaseInput } from './kubelet-case.js';

type Rule = NonNullable<Gate['metrics']>[number];

/**
 * The job's gate with the metrics that drivers add. Each gating metric raises the bar for the others, so they are
 * left out of a run whose rounds would then decide nothing.
 */
export function withDriverGates(
  { job, provider }: Pick<KubeletCaseInput, 'job' | 'provider'>,
  { cases, variants }: Experiment,
  { workloads, gate, rounds }: { workloads: readonly WorkloadInfo[]; gate: Gate | undefined; rounds: number },
): { gate: Gate | undefined; warnings: Warning[] } {
  const warnings: Warning[] = [];
  const added = cases.flatMap(({ workload: name, scenario, driver }): Rule[] => {
    if (!drivesKubelet(driver)) return [];
    const { alsoGates: metric, runtimeMetrics } = plannerOf(driver);
    const workload = workloads.find((each) => each.name === name)!;
    const applies = (rule: Rule): boolean => ruleApplies(rule, workload, scenario);
    if (runtimeMetrics && !provider.capabilities.ownsNode) {
      const blindness = `the ${provider.name} provider cannot see the runtime's records, so ${name} has no`;
      for (const list of ['metrics', 'limits'] as const) {
        const rules = gate?.[list] ?? [];
        const index = rules.findIndex((rule) => runtimeMetrics.test(rule.metric) && applies(rule));
        if (index < 0) continue;
        const hint = 'Use the local, ssh or a cloud provider.';
        throw job.file.errorAt(
          ['gate', list, index, 'metric'],
          `${blindness} ${rules[index]!.metric}.`,
          hint,
        );
      }
      warnings.push({
        code: 'coarse-gate',
        message: `A small change can go unseen: ${blindness} ${metric}.`,
      });
      return [];
    }
    if (!metric || !applies({ metric }) || criterionFor(gate ?? {}, workload, scenario, metric).gating)
      return [];
    // It is held to what the job asks of the primary metric.
    const ofPrimary =
      gate?.metrics?.filter((rule) => rule.metric === workload.primary && applies(rule)) ?? [];
    return [{ ...(ofPrimary.findLast((rule) => rule.workload) ?? ofPrimary.at(-1)), workload: name, metric }];
  });
  if (added.length === 0) return { gate, warnings };
  const wider = { ...gate, metrics: [...(gate?.metrics ?? []), ...added] };
  // A single variant is compared with another run's, without pairs.
  const needed = minimumRounds(
    countGatingMetrics(workloads, wider) * Math.max(1, variants.length - 1),
    variants.length > 1,
  );
  if (rounds >= needed) return { gate: wider, warnings };
  const message = `${added[0]!.metric} is left out of the verdicts, so a small change can pass. With ${needed} rounds it is judged too.`;
  return { gate, warnings: [...warnings, { code: 'coarse-gate', message }] };
}
