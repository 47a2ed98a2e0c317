import type { Case } from '../experiment/experiment.js';

const FORGIVEN = 1;
const MOST_REFUSED_SHARE = 0.25;

/** Counts how often each case's slices could not be believed. One disturbance should not end them, and a habit must. */
export class SliceTally {
  /** The cases that took as long in slices as in whole trials. */
  readonly confirmed = new Set<Case>();
  readonly #counts = new Map<Case, { tried: number; refused: number }>();
  readonly #givenUp = new Set<Case>();

  count(each: Case, isRefused: boolean): void {
    const before = this.#counts.get(each) ?? { tried: 0, refused: 0 };
    const [tried, refused] = [before.tried + 1, before.refused + Number(isRefused)];
    this.#counts.set(each, { tried, refused });
    if (refused > FORGIVEN && refused > MOST_REFUSED_SHARE * tried) this.giveUp(each);
  }

  /** For a cause that every round would meet. */
  giveUp(each: Case): void {
    this.#givenUp.add(each);
  }

  hasGivenUp(each: Case): boolean {
    return this.#givenUp.has(each);
  }
}
