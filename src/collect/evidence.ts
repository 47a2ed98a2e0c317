import type { Warning } from '../base/warning.js';
import type { Trial } from '../result/format.js';

/** What a trial has shown so far. It is stored however the trial ends. */
export class Evidence {
  readonly metrics: Record<string, number> = {};
  readonly missing: Record<string, string> = {};
  readonly lowerBounds: string[] = [];
  readonly warnings: Warning[] = [];
  containers: NonNullable<Trial['containers']> = [];
  placement: Trial['placement'];
  neighbour: Trial['neighbour'];
  labels: Trial['labels'];
  sources: Trial['sources'];
  /** What showed each node feature at work, by its name. */
  readonly proofs: Record<string, string> = {};
  /** Stored beside the trial's log, by the ending of their names. Secrets are taken out of those that are text. */
  readonly files: Record<string, string | Uint8Array> = {};

  /** A metric that could not be read is absent, with a reason, and never zero. */
  add(name: string, value: number | null | undefined, reasonIfMissing = 'it could not be read'): void {
    if (typeof value === 'number' && Number.isFinite(value))
      this.metrics[name] = Number(value.toPrecision(12));
    else this.missing[name] = reasonIfMissing;
  }
}
