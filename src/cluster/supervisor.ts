import { NodebenchError } from '../base/errors.js';
import { deferred, withDeadline, type Deadline, type Deferred } from '../base/waiting.js';
import type { Daemon } from './daemons.js';
import { fatalLine } from './fatal-line.js';
import type { NodeShell } from './node-shell.js';

/** Starts and stops a node's daemons, keeps their logs, and notices when one ends. None is ever restarted. */
export class Supervisor {
  readonly #shell: NodeShell;
  readonly #lost = new AbortController();
  readonly #running = new Map<string, Daemon>();
  readonly #stopping = new Map<string, Deferred<void>>();
  readonly #logs = new Map<string, string>();

  constructor(shell: NodeShell) {
    this.#shell = shell;
    shell.on('ended', (error) => this.#lost.abort(error));
    shell.on('daemonEnded', (name, exitCode) => void this.#noteEnd(name, exitCode > 128));
  }

  /** Aborts, with the cause, when the node or one of its daemons ends unasked, or is declared lost. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** For a daemon that still runs, but has stopped answering. */
  declareLost(cause: Error): void {
    this.#lost.abort(cause);
  }

  async start(daemon: Daemon): Promise<void> {
    const { name, cgroup, command } = daemon;
    this.#running.set(name, daemon);
    await this.#shell.call('start_daemon', name, cgroup, ...command);
  }

  async stop(name: string, limits: Omit<Deadline, 'what'>): Promise<void> {
    if (!this.#running.has(name)) return;
    const ended = deferred<void>();
    this.#stopping.set(name, ended);
    await this.#shell.call('kill_daemon', name);
    await withDeadline({ what: `${name} to stop`, ...limits }, () => ended.promise);
  }

  /** What each daemon has logged since the last call. */
  async takeLogs(): Promise<Record<string, string>> {
    for (const name of this.#running.keys()) await this.#readLog(name);
    const logs = Object.fromEntries(this.#logs);
    this.#logs.clear();
    return logs;
  }

  async #noteEnd(name: string, wasKilled: boolean): Promise<void> {
    const { hintIfItQuits } = this.#running.get(name) ?? {};
    this.#running.delete(name);
    const asked = this.#stopping.get(name);
    if (this.#stopping.delete(name)) return asked?.resolve();
    const line = fatalLine(await this.#readLog(name));
    const hint =
      (!wasKilled && hintIfItQuits) ||
      'Its log is under logs/ in the result set, until a resume overwrites it.';
    const message = `${name} ended unexpectedly: ${line}`;
    this.#lost.abort(new NodebenchError('run', message, { hint }));
  }

  async #readLog(name: string): Promise<string> {
    // A node that is gone has no logs left, and that must not hide why it went.
    const log = await this.#shell.call('take_log', name).catch(() => '');
    if (log) this.#logs.set(name, log);
    return log;
  }
}
