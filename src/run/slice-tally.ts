import type { Case } from '../experiment/experiment.js';

const FORGIVEN = 1;
const MOST_REFUSED_SHARE = 0.25;

/** Counts how often each case's slices could not be believed. One disturbance should not end them, and a habit must. */
export class SliceTally {
  readonly #counts = new Map<Case, { tried: number; refused: number }>();

  count(each: Case, isRefused: boolean): void {
    const { tried = 0, refused = 0 } = this.#counts.get(each) ?? {};
    this.#counts.set(each, { tried: tried + 1, refused: refused + Number(isRefused) });
  }

  /** For a cause that every round would meet. */
  giveUp(each: Case): void {
    this.#counts.set(each, { tried: FORGIVEN + 1, refused: FORGIVEN + 1 });
  }

  hasGivenUp(each: Case): boolean {
    const { tried = 0, refused = 0 } = this.#counts.get(each) ?? {};
    return refused > FORGIVEN && refused > MOST_REFUSED_SHARE * tried;
  }
}
