import type { Run } from './format.js';

interface CaseId {
  workload: string;
  scenario: string;
}

/** The round after which a budget was no longer spent on this case. */
export function settledAfter({ budget }: Run, { workload, scenario }: CaseId): number | undefined {
  return budget?.settled.find((each) => each.workload === workload && each.scenario === scenario)?.round;
}

/** How many trials each variant should have of it. 0 where trials have no rounds. */
export function plannedRounds(run: Run, id: CaseId): number {
  return settledAfter(run, id) ?? run.rounds ?? 0;
}
