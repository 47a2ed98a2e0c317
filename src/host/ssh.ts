import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type Options } from 'execa';
import { formatCpuList, type CpuSet } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { freePort } from './free-port.js';
import {
  runOrThrow,
  type CommandOptions,
  type CommandResult,
  type Host,
  type LocalFile,
  type RunningCommand,
} from './host.js';
import { shellQuote } from './quote.js';
import {
  openConnection,
  type ConnectOptions,
  type SshAddress,
  type SshConnection,
} from './ssh-connection.js';
import { obstacleToSudo, SUDO } from './sudo.js';
import { FIND_UPLOAD, RECEIVE_UPLOAD } from './upload-scripts.js';

export type { SshAddress };

const SSH_FAILED = 255;
// A command's ssh ends a moment before the connection's own does.
const LOSS_NOTICE_MS = 1000;

/** A machine reached through the system's ssh. Close it when done. */
export class SshHost implements Host {
  readonly name: string;
  readonly #connection: SshConnection;
  #rootPrefix: Promise<readonly string[]> | undefined;

  static async connect(address: SshAddress, options?: ConnectOptions): Promise<SshHost> {
    return new SshHost(address.destination, await openConnection(address, options));
  }

  private constructor(name: string, connection: SshConnection) {
    this.name = name;
    this.#connection = connection;
  }

  /** Throws if the connection is lost. */
  run(command: readonly string[], options: CommandOptions = {}): Promise<CommandResult> {
    const { input = '', signal, timeoutMs } = options;
    return this.#ssh(['--', 'host', remoteCommand(command, options)], {
      input,
      cancelSignal: signal,
      timeout: timeoutMs,
    });
  }

  start(command: readonly string[]): RunningCommand {
    const args = [...this.#connection.sharingArguments, '--', 'host', remoteCommand(command)];
    const child = execa('ssh', args, { buffer: { stdout: false }, detached: true, reject: false });
    const ended = child.then(async ({ exitCode = 1, stderr }) => ({
      exitCode,
      stderr: (await this.#lossBehind(exitCode))?.message ?? stderr,
    }));
    return { stdin: child.stdin, stdout: child.stdout, ended };
  }

  async provide({ path, digest }: LocalFile, signal?: AbortSignal): Promise<string> {
    const doing = `copying ${path} to ${this.name}`;
    const args = ['sh', digest.replace('sha256:', ''), `${(await stat(path)).size}`];
    const cached = await runOrThrow(this, ['sh', '-ec', FIND_UPLOAD, ...args], doing, { signal });
    if (cached) return cached;
    const sender: Pick<Host, 'run'> = {
      run: (command) =>
        this.#ssh(['--', 'host', remoteCommand(command)], { inputFile: path, cancelSignal: signal }),
    };
    return runOrThrow(sender, ['sh', '-ec', RECEIVE_UPLOAD, ...args], doing);
  }

  async forward(port: number): Promise<number> {
    const there = `127.0.0.1:${port}`;
    // A server's refusal would otherwise show only as connections that close at once.
    if ((await this.#ssh(['-W', there, 'host'], { input: '' })).exitCode !== 0) {
      throw new NodebenchError('run', `${this.name} does not forward connections to its port ${port}.`, {
        hint: 'Its sshd needs `AllowTcpForwarding local` or `yes`, and a key that may forward ports.',
      });
    }
    const here = await freePort();
    const { exitCode, stderr } = await this.#ssh([
      '-O',
      'forward',
      '-L',
      `127.0.0.1:${here}:${there}`,
      'host',
    ]);
    if (exitCode !== 0) throw new NodebenchError('run', `Cannot forward a port to ${this.name}: ${stderr}`);
    return here;
  }

  rootPrefix(): Promise<readonly string[]> {
    return (this.#rootPrefix ??= this.#findRootPrefix());
  }

  /** Keeps the host's end of the connection, which carries all our traffic, on these CPUs. */
  async confine(cpus: CpuSet): Promise<void> {
    const { serverPid } = this.#connection;
    if (!serverPid) return;
    const command = ['taskset', '--pid', '--cpu-list', formatCpuList(cpus), serverPid];
    await runOrThrow(this, [...(await this.rootPrefix()), ...command], 'keeping sshd on the reserved CPUs');
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #findRootPrefix(): Promise<readonly string[]> {
    if ((await this.run(['id', '-u'])).stdout === '0') return [];
    const obstacle = await obstacleToSudo(this);
    if (!obstacle) return SUDO;
    throw new NodebenchError('run', `The node needs root on ${this.name}, and sudo there ${obstacle}.`, {
      hint: 'Allow this user sudo without a password (NOPASSWD in sudoers), or log in as root.',
    });
  }

  async #ssh(
    args: readonly string[],
    options: Pick<Options, 'input' | 'inputFile' | 'cancelSignal' | 'timeout'> = {},
  ): Promise<CommandResult> {
    const result = await execa('ssh', [...this.#connection.sharingArguments, ...args], {
      ...options,
      detached: true,
      reject: false,
    });
    options.cancelSignal?.throwIfAborted();
    const { exitCode = 1, stdout, stderr } = result;
    const loss = await this.#lossBehind(exitCode);
    if (loss) throw loss;
    return { exitCode, stdout, stderr };
  }

  // A command may exit with 255 too.
  async #lossBehind(exitCode: number): Promise<NodebenchError | undefined> {
    if (exitCode !== SSH_FAILED) return undefined;
    return Promise.race([this.#connection.ended, sleep(LOSS_NOTICE_MS, undefined)]);
  }
}

function remoteCommand(command: readonly string[], { cwd, env = {} }: CommandOptions = {}): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const run = shellQuote(['exec', ...(variables.length > 0 ? ['env', ...variables] : []), ...command]);
  return cwd === undefined ? run : `${shellQuote(['cd', '--', cwd])} && ${run}`;
}
