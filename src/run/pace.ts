import type { Case, Variant } from '../experiment/experiment.js';
import type { Plan } from '../plan/plan.js';
import type { Round } from '../plan/schedule.js';
import { settledAfter } from '../result/rounds.js';
import type { Recording } from './recording.js';

/** How far a run has come. With a budget, the totals are what the time left would hold. */
export interface Outlook {
  rounds: number;
  done: number;
  total: number;
  remainingMs: number;
}

/** Decides what each round still runs: all of the plan, or with a budget the open cases while time lasts. */
export class Pace {
  readonly #plan: Plan;
  readonly #recording: Recording;
  readonly #startedAtMs = performance.now();
  readonly #spentBeforeMs: number;
  readonly #doneBefore: number;
  #done: number;
  /** The first round also starts the kubelets, so the pace is taken from the second on. */
  #secondRound: { doneAtStart: number; startedAtMs: number } | undefined;
  #steadyTrialMs: number | undefined;
  #round = { number: 0, trials: 0, doneAtStart: 0, startedAtMs: NaN };

  constructor(plan: Plan, recording: Recording) {
    this.#plan = plan;
    this.#recording = recording;
    this.#spentBeforeMs = 1000 * (recording.run.budget?.spentSeconds ?? 0);
    this.#done = this.#doneBefore = recording.keptTrials;
  }

  /** The round's cases. None ends the run. */
  async begin({ number, variants, cases }: Round<Variant, Case>): Promise<Case[]> {
    const due = this.#recording.run.budget ? await this.#dueInBudget(number, cases) : cases;
    const trials = due.length * variants.length;
    const round = { number, trials, doneAtStart: this.#done, startedAtMs: performance.now() };
    const second = this.#secondRound;
    if (second)
      this.#steadyTrialMs =
        (round.startedAtMs - second.startedAtMs) / (round.doneAtStart - second.doneAtStart);
    else if (this.#round.number > 0) this.#secondRound = round;
    this.#round = round;
    return due;
  }

  countTrial(): void {
    this.#done++;
  }

  get outlook(): Outlook {
    const { trialCount, expectedRounds } = this.#plan;
    const { number, trials, doneAtStart } = this.#round;
    const done = this.#done;
    const trialMs =
      this.#steadyTrialMs ?? (performance.now() - this.#startedAtMs) / (done - this.#doneBefore);
    if (!this.#recording.run.budget)
      return { rounds: expectedRounds, done, total: trialCount, remainingMs: trialMs * (trialCount - done) };
    const ofRound = doneAtStart + trials - done;
    const leftMs = Math.max(0, this.#leftMs());
    const more = Math.max(
      0,
      this.#steadyTrialMs ? Math.floor((leftMs / trialMs - ofRound) / trials) : expectedRounds - number,
    );
    const left = ofRound + more * trials;
    return {
      rounds: number + more,
      done,
      total: done + left,
      remainingMs: this.#steadyTrialMs ? trialMs * left : leftMs,
    };
  }

  async #dueInBudget(round: number, cases: readonly Case[]): Promise<Case[]> {
    const { run } = this.#recording;
    const budget = run.budget!;
    const lastRoundMs = performance.now() - this.#round.startedAtMs || 0;
    // Only the clock decides when the last look falls, so it is blind to the results.
    const hasTime = round === 1 || lastRoundMs < this.#leftMs();
    const open = hasTime ? cases.filter((each) => settledAfter(run, each) === undefined) : [];
    let closed: Case[] = [];
    if (open.length > 0 && budget.looks.includes(round - 1)) {
      const { settledAtLook } = await import('../analysis/settled.js');
      closed = settledAtLook(await this.#recording.read(), open, round - 1);
    }
    const due = open.filter((each) => !closed.includes(each));
    await this.#recording.amend({
      rounds: due.length > 0 ? round : round - 1,
      budget: {
        ...budget,
        spentSeconds: Math.round(budget.seconds - this.#leftMs() / 1000),
        settled: [
          ...budget.settled,
          ...closed.map(({ workload, scenario }) => ({ workload, scenario, round: round - 1 })),
        ],
      },
    });
    return due;
  }

  #leftMs(): number {
    return (
      1000 * this.#recording.run.budget!.seconds -
      this.#spentBeforeMs -
      (performance.now() - this.#startedAtMs)
    );
  }
}
