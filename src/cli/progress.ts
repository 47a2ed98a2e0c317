import { formatDuration } from '../base/duration.js';
import type { RunEvent } from '../run/events.js';
import { printNote, printWarnings } from './output.js';

const BAR_WIDTH = 20;

/** Plain lines for a log. On a terminal, one line that is redrawn, and only between trials. */
export class ProgressPrinter {
  #standing = '';
  #activity = '';

  readonly onEvent = (event: RunEvent): void => {
    this.clear();
    if (event.type === 'status') printNote(event.message);
    else if (event.type === 'warning') printWarnings([event.warning]);
    else if (event.type === 'variant')
      this.#activity = `round ${event.round}/${event.rounds}, ${event.variant}`;
    else this.#noteTrial(event);
    if (process.stderr.isTTY && (event.type === 'variant' || event.type === 'trial')) {
      process.stderr.write(`${this.#standing}${this.#activity}`.slice(0, (process.stderr.columns || 80) - 1));
    }
  };

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  #noteTrial({ trial, primary, done, total, remainingMs }: Extract<RunEvent, { type: 'trial' }>): void {
    const left = `${formatDuration(remainingMs)} left`;
    this.#standing = `[${'#'.repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '.')}] ${done}/${total}, ${left}, `;
    if (process.stderr.isTTY && trial.status === 'ok') return;
    const where = trial.placement
      ? ` on ${trial.placement.exclusive ? 'exclusive' : 'shared'} CPUs ${trial.placement.cpus}`
      : '';
    const outcome =
      trial.status === 'ok'
        ? `${primary} ${Number(trial.metrics[primary]?.toPrecision(4))}${where}`
        : `${trial.status}: ${trial.reason}`;
    printNote(
      `[${done}/${total}] ${this.#activity}, ${trial.workload}, ${trial.scenario}: ${outcome} (${left})`,
    );
  }
}
