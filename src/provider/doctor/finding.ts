import { messageOf, NodebenchError } from '../../base/errors.js';

export interface Finding {
  topic: string;
  /** `warning`: a run works, but its results may suffer. `problem`: no run can start. */
  level: 'ok' | 'warning' | 'problem';
  found: string;
  /** What it means for results, or what to do. */
  meaning?: string | undefined;
}

/** Turns the error that a run would stop with into a finding. */
export async function orProblem(topic: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    const meaning = error instanceof NodebenchError ? error.hint : undefined;
    return [{ topic, level: 'problem', found: messageOf(error), meaning }];
  }
}

export function hasProblem(findings: readonly Finding[]): boolean {
  return findings.some(({ level }) => level === 'problem');
}
