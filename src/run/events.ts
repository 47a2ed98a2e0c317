import type { Warning } from '../base/warning.js';
import type { Reporter } from '../base/reporter.js';
import type { Trial } from '../result/format.js';

export type RunEvent =
  | { type: 'status'; message: string }
  | { type: 'warning'; warning: Warning }
  | { type: 'variant'; round: number; rounds: number; variant: string }
  | { type: 'trial'; trial: Trial; primary: string; done: number; total: number; remainingMs: number };

export interface Observer {
  signal?: AbortSignal | undefined;
  onEvent?: ((event: RunEvent) => void) | undefined;
}

/** Passes a provider's reports on as events, and collects its warnings for the result set. */
export function reporterFor({
  signal = new AbortController().signal,
  onEvent,
}: Observer): Reporter & { warnings: Warning[] } {
  const warnings: Warning[] = [];
  return {
    signal,
    warnings,
    onProgress: (message) => onEvent?.({ type: 'status', message }),
    onWarning(warning) {
      if (warnings.some(({ message }) => message === warning.message)) return;
      warnings.push(warning);
      onEvent?.({ type: 'warning', warning });
    },
  };
}
