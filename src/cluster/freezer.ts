import { createInterface } from 'node:readline';
import { formatCpuList, type CpuSet } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { deferred, type Deferred } from '../base/waiting.js';
import type { Host, RunningCommand } from '../host/host.js';
import { Timeline } from './timeline.js';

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

  static async start(host: Host, options: FreezerOptions): Promise<Freezer> {
    return new Freezer(host, await host.rootPrefix(), options);
  }

  private constructor(
    host: Host,
    root: readonly string[],
    { program, reservedCpus, onLost }: FreezerOptions,
  ) {
    const confined = ['taskset', '--cpu-list', formatCpuList(reservedCpus), program];
    this.#command = host.start([...root, 'setsid', '--wait', ...confined]);
    this.#thawAlone = (file) => host.run([...root, program, file]);
    this.#command.stdin.on('error', () => undefined);
    createInterface({ input: this.#command.stdout }).on('line', (line) => this.#receive(line));
    void this.#command.ended.then(({ stderr }) => {
      const said = stderr.trim() ? `: ${stderr.trim()}` : '.';
      this.#endError = new NodebenchError(
        'run',
        `The program that freezes nodes on ${host.name} ended${said}`,
        {
          hint: '`interleave: rounds` needs no freezing.',
        },
      );
      for (const awaited of this.#awaitedReplies) awaited.reject(this.#endError);
      if (!this.#isClosing) onLost(this.#endError);
    });
  }

  /** Freezes a running node, by its cgroup's file. Resolves with the record of when it runs from now on. */
  async add(index: number, file: string): Promise<Timeline> {
    const timeline = new Timeline();
    this.#nodes.set(index, { file, timeline });
    await this.#send(`node ${index} ${file}`);
    return timeline;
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
