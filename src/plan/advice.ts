import { plural } from '../analysis/wording.js';
import { formatCpuList, sameCpus } from '../base/cpuset.js';
import { formatDuration, parseDurationMs } from '../base/duration.js';
import { describeOutsideLimits } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import type { Case } from '../experiment/experiment.js';
import type { Target } from '../job/target.js';
import { inferDirection } from '../result/import/direction.js';
import { minimumRounds } from '../stats/rounds.js';
import { literal } from '../workload/command-line.js';
import type { Workload } from '../workload/workload.js';
import { nodeAdvice } from './existing-nodes.js';
import type { PlannedVariant } from './variants.js';

/** Doubts about what the variants can show on this machine. */
export function variantAdvice(variants: readonly PlannedVariant[]): Warning[] {
  const warnings = [...variants.flatMap((variant) => variant.warnings ?? []), ...nodeAdvice(variants)];
  const [baseline] = variants;
  const limits = baseline && describeOutsideLimits(baseline.machine);
  if (limits) warnings.push({ code: 'outside-limits', message: limits });
  for (const { name, reservedCpus, existing } of variants) {
    if (existing || !baseline || sameCpus(reservedCpus, baseline.reservedCpus)) continue;
    const message = `Variant ${name} reserves CPUs ${formatCpuList(reservedCpus)}, but the node's daemons stay on the baseline's, ${formatCpuList(baseline.reservedCpus)}.`;
    warnings.push({ code: 'reservation-differs', message });
  }
  for (const isolatedCpus of new Set(variants.map(({ machine }) => machine.isolatedCpus))) {
    if (!isolatedCpus) continue;
    const message = `CPUs ${isolatedCpus} are isolated (isolcpus), so the kernel does not spread a pod's threads over them.`;
    warnings.push({ code: 'isolated-cpus', message });
  }
  return warnings;
}

/** A pool that sizes itself sees the whole node in one variant and its own CPUs in another. */
export function threadAdvice(cases: readonly Case[]): Warning[] {
  const confounded = cases.filter(({ plans }) => {
    const free = Object.values(plans)
      .map(({ pods }) => pods[0]!)
      .filter(({ program }) => program?.threads === 'auto');
    return new Set(free.map(({ probed, program }) => probed[program!.container]!.exclusiveCpus > 0)).size > 1;
  });
  return [...new Set(confounded.map(({ workload }) => workload))].map((name) => ({
    code: 'threads-follow-cpuset',
    message: `${name} chooses its own thread count, and is pinned in only some variants, so a change may come from its threads. Give it \`threads\` to measure the pinning alone.`,
  }));
}

/** Kubernetes would fill in `$(NAME)`, but a job's own text is passed on as it is. */
export function referenceAdvice(cases: readonly Case[]): Warning[] {
  const messages = cases.flatMap(({ workload, plans }) =>
    Object.values(plans)
      .flatMap(({ pods }) => pods.flatMap(({ spec }) => spec.containers))
      .flatMap(({ command = [], args = [], env = [] }) => {
        const texts = [...command, ...args, ...env.map(({ value }) => value)];
        return env.filter(({ name }) => texts.some((text) => text?.includes(literal(`$(${name})`))));
      })
      .map(
        ({ name }) =>
          `${workload} gets $(${name}) as text, not as the variable's value. Use a shell, as in \`sh -c 'exec program "$${name}"'\`, or a manifest.`,
      ),
  );
  return [...new Set(messages)].map((message) => ({ code: 'variable-as-text', message }));
}

export function roundsAdvice(rounds: number, comparisons: number): Warning[] {
  const needed = minimumRounds(comparisons);
  if (comparisons === 0 || rounds >= needed) return [];
  const message = `With ${plural(rounds, 'round')}, no change can be significant; this job needs at least ${needed}.`;
  return [{ code: 'too-few-rounds', message }];
}

export function lifetimeAdvice(target: Target, estimatedMs: number): Warning[] {
  if (!('maxLifetime' in target) || estimatedMs < parseDurationMs(target.maxLifetime)!) return [];
  const message = `The run may take ${formatDuration(estimatedMs)}, and the VM ends after ${target.maxLifetime}. Raise \`target.maxLifetime\`.`;
  return [{ code: 'lifetime-too-short', message }];
}

/** Errors are quick to serve, and many load generators count them as work done. */
export function replyAdvice({ name, definition, load }: Workload): Warning[] {
  if (!load || load.definition.check || definition.check) return [];
  const message = `Nothing checks the replies of ${name}, so errors may count as work done. Give its load a \`check\`.`;
  return [{ code: 'unchecked-replies', message }];
}

/** A guess would turn every verdict on such a metric around. */
export function directionAdvice({ name, definition, load }: Workload): Warning[] {
  return Object.entries({ ...load?.definition.metrics, ...definition.metrics })
    .filter(([metric, { unit, better }]) => !better && !inferDirection(metric, unit))
    .map(([metric]) => ({
      code: 'direction-assumed',
      message: `Nothing says whether ${metric} of ${name} is better high or low, so low is assumed. Give it \`better: higher\` or \`better: lower\`.`,
    }));
}
