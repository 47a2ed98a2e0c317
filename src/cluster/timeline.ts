import { sum } from 'simple-statistics';
import { TICKS_PER_SECOND } from './cgroup-figures.js';

export interface CpuTimes {
  /** In any process. */
  busySeconds: number;
  interruptSeconds: number;
  stealSeconds: number;
}

/** In seconds on the monotonic clock of the node's host. */
export interface Span {
  from: number;
  until: number;
}

/** When a resident node ran, and what the host's CPUs did meanwhile. */
export class Timeline {
  #turns: (Span & { cpus: Map<number, CpuTimes> })[] = [];

  thawed(seconds: number): void {
    this.#turns.push({ from: seconds, until: Infinity, cpus: new Map() });
  }

  /** Each of `ticks` is CPU:BUSY:INTERRUPTS:STEAL. */
  frozen(seconds: number, ticks: readonly string[]): void {
    const turn = this.#turns.at(-1)!;
    turn.until = seconds;
    for (const text of ticks) {
      const [cpu, ...counts] = text.split(':').map(Number);
      const [busySeconds = NaN, interruptSeconds = NaN, stealSeconds = NaN] = counts.map(
        (count) => count / TICKS_PER_SECOND,
      );
      turn.cpus.set(cpu!, { busySeconds, interruptSeconds, stealSeconds });
    }
  }

  /** Drops the turns that are over. */
  forget(): void {
    this.#turns = this.#turns.filter(({ until }) => until === Infinity);
  }

  /** How much of the span the node was thawed for. */
  secondsIn({ from, until }: Span): number {
    return sum(
      this.#turns.map((turn) => Math.max(0, Math.min(turn.until, until) - Math.max(turn.from, from))),
    );
  }

  /** Summed over the turns that the span touches. NaN while one of them goes on. */
  timesOf(cpu: number, { from, until }: Span): CpuTimes {
    const touched = this.#turns.filter((turn) => turn.until > from && turn.from < until);
    const total = (kind: keyof CpuTimes): number =>
      sum(touched.map(({ cpus }) => cpus.get(cpu)?.[kind] ?? NaN));
    return {
      busySeconds: total('busySeconds'),
      interruptSeconds: total('interruptSeconds'),
      stealSeconds: total('stealSeconds'),
    };
  }
}
