import { resolve } from 'node:path';
import { z } from 'zod';
import { NodebenchError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { PROGRAM_MISSING } from '../host/host.js';
import { localHost } from '../host/local.js';

export const execSchema = z.object({
  apiVersion: z.string().default('client.authentication.k8s.io/v1beta1'),
  command: z.string(),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
  installHint: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
});

const statusSchema = z
  .object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  })
  .refine(({ token, clientKeyData }) => token || clientKeyData);

export type Credential = z.infer<typeof statusSchema>;

interface Setting {
  /** The kubeconfig's folder. */
  folder: string;
  /** For a plugin that asks for it, in the kubeconfig's own keys. */
  cluster: Record<string, unknown>;
  timeoutMs: number;
}

/**
 * A kubeconfig's credential plugin. The client library's own tells the plugin nothing, runs it for every request
 * if it names no expiry, which would count as pod start latency, and keeps a token that the server has refused.
 */
export class ExecPlugin {
  readonly #exec: z.infer<typeof execSchema>;
  readonly #setting: Setting;
  #known: Credential | undefined;
  #running: Promise<Credential> | undefined;

  constructor(exec: z.infer<typeof execSchema>, setting: Setting) {
    this.#exec = exec;
    this.#setting = setting;
  }

  async credential(): Promise<Credential> {
    const hasExpired = Date.parse(this.#known?.expirationTimestamp ?? '') <= Date.now();
    if (this.#known && !hasExpired) return this.#known;
    this.#running ??= this.#run().finally(() => (this.#running = undefined));
    return (this.#known = await this.#running);
  }

  forget(): void {
    this.#known = undefined;
  }

  async #run(): Promise<Credential> {
    const { apiVersion, command, args, env, installHint, provideClusterInfo } = this.#exec;
    const { folder, cluster, timeoutMs } = this.#setting;
    const spec = { interactive: false, ...(provideClusterInfo && { cluster }) };
    const program = command.includes('/') ? resolve(folder, command) : command;
    const { exitCode, stdout, stderr } = await localHost.run([program, ...(args ?? [])], {
      env: {
        ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
      },
      timeoutMs,
    });
    const failure = (
      problem: string,
      hint = 'Log in, so that kubectl works without asking anything.',
    ): Error =>
      new NodebenchError('run', `The kubeconfig's login command, ${command}, ${printable(problem)}`, {
        hint,
      });
    if (exitCode === PROGRAM_MISSING)
      throw failure(`is not installed. ${installHint ?? ''}`.trim(), 'Install it, or put it on the PATH.');
    if (exitCode !== 0) throw failure(`failed: ${stderr.trim().slice(-500)}`);
    try {
      return z.object({ status: statusSchema }).parse(JSON.parse(stdout)).status;
    } catch {
      // The parser's message could quote a token.
      throw failure('printed no ExecCredential with a token or a key.');
    }
  }
}
