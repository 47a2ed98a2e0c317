import { formatDuration } from '../base/duration.js';
import { messageOf, NodebenchError } from '../base/errors.js';
import type { RunEvent } from '../run/events.js';
import type { TargetEvent } from '../run/fleet/plan-targets.js';
import { printNote } from './output.js';

const BAR_WIDTH = 20;

type TrialEvent = Extract<RunEvent, { type: 'trial' }>;

interface Standing {
  activity: string;
  last?: TrialEvent | undefined;
}

/** Plain lines for a log. On a terminal, one line that is redrawn, and only between trials. */
export class ProgressPrinter {
  /** By running target. A job without `targets` has the empty name. */
  readonly #standings = new Map<string, Standing>();

  readonly onEvent = (event: RunEvent): void => this.onTargetEvent('', event);

  readonly onTargetEvent = (target: string, event: TargetEvent): void => {
    this.clear();
    const standing = this.#standings.get(target) ?? { activity: '' };
    if (event.type === 'variant') {
      const activity = `round ${event.round}/${event.rounds}, ${event.variant}`;
      this.#standings.set(target, { ...standing, activity });
    } else if (event.type === 'trial') standing.last = event;
    else if (event.type === 'ended') this.#standings.delete(target);
    for (const line of linesFor(event, standing)) printNote(target ? `${target}: ${line}` : line);
    if (process.stderr.isTTY && (event.type === 'variant' || event.type === 'trial'))
      process.stderr.write(this.#statusLine().slice(0, (process.stderr.columns || 80) - 1));
  };

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  #statusLine(): string {
    const parts = [...this.#standings].map(([target, { activity, last }]) => {
      if (this.#standings.size > 1) return `${target} ${last ? `${last.done}/${last.total}` : 'starting'}`;
      return `${target && `${target}: `}${last ? bar(last) : ''}${activity}`;
    });
    return parts.join(', ');
  }
}

function linesFor(event: TargetEvent, { activity }: Standing): string[] {
  if (event.type === 'status') return [event.message];
  if (event.type === 'warning') return [`warning: ${event.warning.message}`];
  if (event.type === 'variant') return [];
  if (event.type === 'trial')
    return process.stderr.isTTY && event.trial.status === 'ok' ? [] : [trialLine(event, activity)];
  const { error } = event;
  if (error === undefined) return ['Finished.'];
  return [
    `error: ${messageOf(error)}`,
    ...(error instanceof NodebenchError && error.hint ? [error.hint] : []),
  ];
}

function bar({ done, total, remainingMs }: TrialEvent): string {
  const filled = '#'.repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '.');
  return `[${filled}] ${done}/${total}, ${formatDuration(remainingMs)} left, `;
}

function trialLine({ trial, primary, done, total, remainingMs }: TrialEvent, activity: string): string {
  const where = trial.placement
    ? ` on ${trial.placement.exclusive ? 'exclusive' : 'shared'} CPUs ${trial.placement.cpus}`
    : '';
  const outcome =
    trial.status === 'ok'
      ? `${primary} ${Number(trial.metrics[primary]?.toPrecision(4))}${where}`
      : `${trial.status}: ${trial.reason}`;
  return `[${done}/${total}] ${activity}, ${trial.workload}, ${trial.scenario}: ${outcome} (${formatDuration(remainingMs)} left)`;
}
