import { isRecord } from '../base/record.js';
import type { Definition } from './definition.js';

const MAX_LABELS = 20;
const MAX_LABEL_LENGTH = 200;

export interface WorkloadOutput {
  /** Undefined for a declared metric that the output lacks. */
  metrics: Record<string, number | undefined>;
  labels: Record<string, string>;
  /** Undefined when the answer is right, or the workload has no check. */
  answer?: { stated: boolean; problem: string };
}

/** Where a metric is printed more than once, the last one counts. */
export function parseOutput(
  { metrics, check }: Pick<Definition, 'metrics' | 'check'>,
  output: string,
): WorkloadOutput {
  const fields = jsonFields(output);
  const values = Object.entries(metrics).map(([name, { field = name, pattern }]) => {
    const value = pattern ? [...output.matchAll(new RegExp(pattern, 'gm'))].at(-1)?.[1] : fields.get(field);
    return [name, asNumber(value)] as const;
  });
  const labels = [...fields]
    .filter(
      ([name, value]) =>
        name === 'threads' ||
        (typeof value === 'string' && name !== 'reason' && !Object.hasOwn(metrics, name)),
    )
    .slice(0, MAX_LABELS)
    .map(
      ([name, value]) => [name.slice(0, MAX_LABEL_LENGTH), String(value).slice(0, MAX_LABEL_LENGTH)] as const,
    );
  return {
    metrics: Object.fromEntries(values),
    labels: Object.fromEntries(labels),
    answer: checkAnswer(check, fields, output),
  };
}

function checkAnswer(
  check: Definition['check'],
  fields: ReadonlyMap<string, unknown>,
  output: string,
): WorkloadOutput['answer'] {
  if (check?.field && fields.get(check.field) !== true) {
    if (!fields.has(check.field))
      return { stated: false, problem: `its output has no JSON field ${check.field}` };
    const reason = fields.get('reason');
    return {
      stated: true,
      problem:
        typeof reason === 'string' ? reason : `${check.field} is ${JSON.stringify(fields.get(check.field))}`,
    };
  }
  if (check?.pattern && !new RegExp(check.pattern, 'm').test(output)) {
    return { stated: false, problem: `its output does not match /${check.pattern}/` };
  }
  return undefined;
}

function jsonFields(output: string): Map<string, unknown> {
  const fields = new Map<string, unknown>();
  // A progress bar ends in a bare carriage return.
  for (const line of output.split(/[\r\n]/).map((text) => text.trim())) {
    if (!line.startsWith('{') || !line.endsWith('}')) continue;
    try {
      const parsed: unknown = JSON.parse(line);
      if (isRecord(parsed)) for (const [name, value] of Object.entries(parsed)) fields.set(name, value);
    } catch {
      // Ordinary output can have braces too.
    }
  }
  return fields;
}

function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}
