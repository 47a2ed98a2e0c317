import { EventEmitter } from 'node:events';
import { createInterface } from 'node:readline';
import { NodebenchError } from '../base/errors.js';
import { deferred, withDeadline, type Deferred } from '../base/waiting.js';
import { runOrThrow, type CommandResult, type Host, type RunningCommand } from '../host/host.js';
import { shellQuote } from '../host/quote.js';
import { API_PORT, NODE_ADDRESS, NODE_PREFIX } from './layout.js';

export interface NodeShellOptions {
  /** Host paths by the name that each gets in the node's `files` folder. */
  files: Record<string, string>;
  /** The node's CPUs, where it does not get all of the host's. */
  cpus?: string | undefined;
  /** Its run's freezer holds the machine's lock. */
  isResident?: boolean;
  timeoutMs: number;
}

/** The root shell inside the node's namespaces (node/inside.sh). The node lives as long as this is open. */
export class NodeShell extends EventEmitter<{
  daemonEnded: [name: string, exitCode: number];
  ended: [error: Error];
}> {
  /** The node's 0700 folder on the host. */
  readonly folder: string;
  /** The file on the host that freezes all of the node. Empty until the node answers, and where there is none. */
  freezerFile = '';
  readonly #host: Host;
  readonly #command: RunningCommand;
  readonly #timeoutMs: number;
  readonly #port = deferred<number>();
  readonly #awaitedReplies: Deferred<CommandResult>[] = [];
  #replyLines: string[] = [];
  #endError: Error | undefined;

  static async open(host: Host, options: NodeShellOptions): Promise<NodeShell> {
    const { files, cpus, isResident, timeoutMs } = options;
    const root = await host.rootPrefix();
    const links = Object.entries(files).map(
      ([name, path]) => `${shellQuote(['ln', '-s', path])} "$folder/files/${name}"`,
    );
    const script = [
      `folder=$(mktemp -d /tmp/${NODE_PREFIX}XXXXXXXX)`,
      'mkdir "$folder/files"',
      ...links,
      'echo "$folder"',
    ];
    const folder = await runOrThrow(host, ['sh', '-ec', script.join('\n')], "making the node's folder");
    // In a session of its own, Ctrl-C reaches only the harness, which then ends the node in order.
    const command = [
      'setsid',
      '--wait',
      'sh',
      `${folder}/files/outside.sh`,
      folder,
      NODE_ADDRESS,
      `${API_PORT}`,
      isResident ? 'resident' : 'alone',
      ...(cpus ? [cpus] : []),
    ];
    return new NodeShell(host, folder, host.start([...root, ...command]), timeoutMs);
  }

  private constructor(host: Host, folder: string, command: RunningCommand, timeoutMs: number) {
    super();
    this.folder = folder;
    this.#host = host;
    this.#command = command;
    this.#timeoutMs = timeoutMs;
    // A write to a node that has ended fails; `ended` says why.
    command.stdin.on('error', () => undefined);
    createInterface({ input: command.stdout }).on('line', (line) => this.#receive(line));
    void command.ended.then(({ stderr }) => this.#fail(stderr.trim()));
  }

  /** The port on the host's loopback that leads to the API server. */
  apiPort(): Promise<number> {
    return withDeadline(
      { what: "the node's namespaces", timeoutMs: this.#timeoutMs },
      () => this.#port.promise,
    );
  }

  /** Runs a program or a function of node/commands.sh. Commands run one after another. */
  run(command: readonly string[], { timeoutMs = this.#timeoutMs } = {}): Promise<CommandResult> {
    if (this.#endError) return Promise.reject(this.#endError);
    const reply = deferred<CommandResult>();
    this.#awaitedReplies.push(reply);
    this.#command.stdin.write(`${shellQuote(command).replaceAll('\n', `'"$newline"'`)}\n`);
    return withDeadline({ what: `the node to run ${command[0]}`, timeoutMs }, () => reply.promise);
  }

  /** Returns the output, and throws if the command fails. */
  call(...command: string[]): Promise<string> {
    return runOrThrow(this, command, 'operating the node');
  }

  /** Resolves once the node's processes, cgroups and folder are gone. */
  async close(): Promise<void> {
    this.#command.stdin.end();
    const { stderr } = await withDeadline(
      { what: 'the node to stop', timeoutMs: this.#timeoutMs },
      () => this.#command.ended,
    );
    // The folder is left only when the script never started or could not remove the cgroups.
    await this.#host.run(['rm', '-rf', this.folder]);
    if (stderr.includes('could not remove')) {
      throw new NodebenchError('run', `The node left something behind: ${stderr.trim()}`, {
        hint: 'Run `nodebench cleanup`.',
      });
    }
  }

  #receive(line: string): void {
    const [, event, value = '', exitCode] = /^@(port|freezer|done|ended) (\S+) ?(\d*)/.exec(line) ?? [];
    if (event === 'port') this.#port.resolve(Number(value));
    else if (event === 'freezer') this.freezerFile = value;
    else if (event === 'ended') this.emit('daemonEnded', value, Number(exitCode));
    else if (event === 'done') {
      this.#awaitedReplies
        .shift()
        ?.resolve({ exitCode: Number(value), stdout: this.#replyLines.join('\n'), stderr: '' });
      this.#replyLines = [];
    } else if (line !== '') this.#replyLines.push(line);
  }

  #fail(stderr: string): void {
    this.#endError = new NodebenchError(
      'run',
      `The node on ${this.#host.name} ended${stderr ? `: ${stderr}` : '.'}`,
    );
    for (const awaited of [this.#port, ...this.#awaitedReplies]) awaited.reject(this.#endError);
    this.emit('ended', this.#endError);
  }
}
