import { createInterface } from 'node:readline';
import { formatCpuList, type CpuSet } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { deferred, type Deferred } from '../base/waiting.js';
import type { Host, RunningCommand } from '../host/host.js';
import { withCgroupFunctions } from './cgroup-script.js';
import type { Timeline } from './timeline.js';

// Short against the swings of a shared machine's speed, and long against the millisecond that a switch takes.
const SLICE_MS = 50;

export interface FreezerOptions {
  /** The path of node/freezer.c's program on the host. */
  program: string;
  reservedCpus: CpuSet;
  onLost: (cause: Error) => void;
}

/** Decides which of a host's embedded nodes run, through node/freezer.c. Nodes go by an index of the caller's. */
export class Freezer {
  readonly #command: RunningCommand;
  readonly #thawAlone: (file: string) => Promise<unknown>;
  readonly #nodes = new Map<number, { file: string; timeline: Timeline }>();
  readonly #awaitedReplies: Deferred<void>[] = [];
  #endError: Error | undefined;
  #isClosing = false;

  /** Takes the machine's lock for all the nodes to come. */
  static async start(host: Host, options: FreezerOptions): Promise<Freezer> {
    const root = await host.rootPrefix();
    const locked = await withCgroupFunctions('lock_machine alone; exec "$@"');
    const confined = ['taskset', '--cpu-list', formatCpuList(options.reservedCpus), options.program];
    const command = host.start([...root, 'setsid', '--wait', ...locked, ...confined]);
    const freezer = new Freezer(host, root, command, options);
    await freezer.run([]);
    return freezer;
  }

  private constructor(
    host: Host,
    root: readonly string[],
    command: RunningCommand,
    { program, onLost }: FreezerOptions,
  ) {
    this.#command = command;
    this.#thawAlone = (file) => host.run([...root, program, file]);
    this.#command.stdin.on('error', () => undefined);
    createInterface({ input: this.#command.stdout }).on('line', (line) => this.#receive(line));
    void this.#command.ended.then(({ stderr }) => {
      const said = stderr.trim() ? `: ${stderr.trim()}` : '.';
      this.#endError = new NodebenchError('run', `The freezer of the nodes on ${host.name} ended${said}`);
      for (const awaited of this.#awaitedReplies) awaited.reject(this.#endError);
      if (!this.#isClosing) onLost(this.#endError);
    });
  }

  /** Freezes a running node, by its cgroup's file. `timeline` hears when it runs from now on. */
  add(index: number, file: string, timeline: Timeline): Promise<void> {
    this.#nodes.set(index, { file, timeline });
    return this.#send(`node ${index} ${file}`);
  }

  /** Leaves the node as it is. */
  async remove(index: number): Promise<void> {
    await this.#send(`node ${index}`);
    this.#nodes.delete(index);
  }

  /** Freezes all others. Several take turns in slices, in this order. */
  run(indexes: readonly number[]): Promise<void> {
    return this.#send(`run ${SLICE_MS} ${indexes.join(' ')}`);
  }

  /** Thaws every node. */
  async close(): Promise<void> {
    this.#isClosing = true;
    this.#command.stdin.end();
    if ((await this.#command.ended).exitCode === 0) return;
    for (const { file } of this.#nodes.values()) await this.#thawAlone(file);
  }

  #send(line: string): Promise<void> {
    if (this.#endError) return Promise.reject(this.#endError);
    const reply = deferred<void>();
    this.#awaitedReplies.push(reply);
    this.#command.stdin.write(`${line}\n`);
    return reply.promise;
  }

  #receive(line: string): void {
    const [event, index, seconds, ...ticks] = line.split(' ');
    const timeline = this.#nodes.get(Number(index))?.timeline;
    if (event === '@done') this.#awaitedReplies.shift()?.resolve();
    else if (event === '@thawed') timeline?.thawed(Number(seconds));
    else if (event === '@frozen') timeline?.frozen(Number(seconds), ticks);
  }
}
