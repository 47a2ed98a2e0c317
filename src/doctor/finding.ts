import { messageOf, NodebenchError } from '../base/errors.js';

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

/** The meaning is given only with the warning. */
export function warningIf(isDoubtful: boolean, { topic, found, meaning }: Omit<Finding, 'level'>): Finding {
  return isDoubtful ? { topic, level: 'warning', found, meaning } : { topic, level: 'ok', found };
}
