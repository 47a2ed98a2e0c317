import type { Run } from '../../result/format.js';
import { runDifferences, type Difference } from '../comparability.js';

/** Enough for a CI pool that alternates between a few kinds of machine, and keeps the work linear. */
const REMEMBERED_SETUPS = 4;

interface Setup {
  id: number;
  firstRun: Run;
}

/** Numbers each workload's combinations of hardware and work. Runs must be given oldest first. */
export class Setups {
  readonly #recent = new Map<string, Setup[]>();
  readonly #counts = new Map<string, number>();

  /** The setup of each workload of this run, by name. */
  assign(run: Run): Map<string, number> {
    const differences = new Map<Run, Difference[]>();
    const fits = ({ firstRun }: Setup, workload: string): boolean => {
      const found = differences.get(firstRun) ?? runDifferences(firstRun, run);
      differences.set(firstRun, found);
      return !found.some((difference) => difference.blocking && concerns(difference, workload));
    };
    return new Map(
      run.workloads.map(({ name }) => {
        const recent = this.#recent.get(name) ?? [];
        const setup = recent.find((each) => fits(each, name)) ?? this.#begin(name, run);
        const others = recent.filter((each) => each !== setup);
        this.#recent.set(name, [setup, ...others].slice(0, REMEMBERED_SETUPS));
        return [name, setup.id];
      }),
    );
  }

  #begin(workload: string, firstRun: Run): Setup {
    const id = this.#counts.get(workload) ?? 0;
    this.#counts.set(workload, id + 1);
    return { id, firstRun };
  }
}

export function concerns(difference: Difference, workload: string): boolean {
  return (difference.workload ?? workload) === workload;
}
