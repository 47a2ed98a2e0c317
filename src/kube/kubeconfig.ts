import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, NodebenchError } from '../base/errors.js';
import { proxyFor } from '../base/proxy.js';
import { ExecPlugin, execSchema, type Credential } from './exec-plugin.js';

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** What the client library drops when it loads a file. */
const droppedSchema = z.object({
  users: z
    .array(z.object({ name: z.unknown(), user: z.object({ tokenFile: z.string().nullish() }).nullish() }))
    .nullish(),
  clusters: z
    .array(
      z.object({
        name: z.unknown(),
        cluster: z.object({
          extensions: z.array(z.object({ name: z.unknown(), extension: z.unknown() })).nullish(),
        }),
      }),
    )
    .nullish(),
});

/** The client library's kubeconfig, with logins and proxies as kubectl reads them from a user's file. */
export class Kubeconfig extends KubeConfig {
  #plugin: ExecPlugin | undefined;
  #tokenFile: string | undefined;
  #lastToken: string | undefined;

  loadContext(path: string, context: string | undefined, timeoutMs: number): void {
    this.loadFromFile(path);
    if (context) this.setCurrentContext(context);
    const [cluster, user] = [this.getCurrentCluster(), this.getCurrentUser()];
    if (!cluster) return;
    if (!cluster.proxyUrl && URL.canParse(cluster.server))
      Object.assign(cluster, { proxyUrl: proxyFor(new URL(cluster.server)) });
    if (!user) return;

    const folder = dirname(resolve(path));
    const { users, clusters } = droppedSchema.parse(parse(readFileSync(path, 'utf8'), { merge: true }));
    const tokenFile = users?.find(({ name }) => name === user.name)?.user?.tokenFile;
    if (tokenFile) [this.#tokenFile, this.#lastToken] = [resolve(folder, tokenFile), user.token];
    const exec: unknown = user.exec;
    // As for kubectl, a token that is given makes the plugin needless.
    if (exec && !tokenFile && !user.token) {
      const extensions = clusters?.find(({ name }) => name === cluster.name)?.cluster.extensions;
      const described = {
        server: cluster.server,
        'tls-server-name': cluster.tlsServerName,
        'insecure-skip-tls-verify': cluster.skipTLSVerify,
        'certificate-authority-data':
          cluster.caData ?? (cluster.caFile && readFileSync(cluster.caFile, 'base64')),
        'proxy-url': cluster.proxyUrl,
        config: extensions?.find(({ name }) => name === EXEC_EXTENSION)?.extension,
      };
      const { data } = execSchema.safeParse(exec);
      if (!data) throw new Error(`the exec of user ${user.name} needs a command, and lists for args and env`);
      this.#plugin = new ExecPlugin(data, { folder, cluster: described, timeoutMs });
    }
    Object.assign(user, { exec: undefined });
  }

  /** After a refusal. False where asking again could only bring the same credential. */
  forgetCredential(): boolean {
    this.#plugin?.forget();
    return this.#plugin !== undefined || this.#tokenFile !== undefined;
  }

  override async applyToHTTPSOptions(
    options: Parameters<KubeConfig['applyToHTTPSOptions']>[0],
  ): Promise<void> {
    const { token, clientCertificateData: cert, clientKeyData: key } = await this.#credential();
    if (key) Object.assign(options, { cert, key } satisfies RequestOptions);
    await super.applyToHTTPSOptions(options);
    if (token) Object.assign((options.headers ??= {}), { Authorization: `Bearer ${token}` });
  }

  async #credential(): Promise<Credential> {
    if (!this.#tokenFile) return (await this.#plugin?.credential()) ?? {};
    // Whatever renews the token replaces the file, which may be missing or empty meanwhile.
    const token = await readFile(this.#tokenFile, 'utf8').catch((cause: unknown) => {
      if (this.#lastToken) return '';
      throw new NodebenchError('run', `Cannot read the kubeconfig's tokenFile: ${messageOf(cause)}`, {
        cause,
      });
    });
    return { token: (this.#lastToken = token.trim() || this.#lastToken) };
  }
}
