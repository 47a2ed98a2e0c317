import type { Outcome } from '../analysis/gate.js';
import { printable } from '../base/printable.js';
import type { Warning } from '../base/warning.js';

export const EXIT = { ok: 0, regression: 1, input: 2, run: 3, inconclusive: 4 } as const;

/** Call it before writing any file, so that trouble with one does not hide a regression. */
export function exitWith(outcome: Outcome): void {
  if (outcome !== 'pass') process.exitCode = outcome === 'incomplete' ? EXIT.run : EXIT[outcome];
}

/** Data goes to stdout. */
export function printData(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** Progress, warnings and errors go to stderr. */
export function printNote(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printWarnings(warnings: readonly Warning[]): void {
  for (const { message } of warnings) printNote(`warning: ${message}`);
}
