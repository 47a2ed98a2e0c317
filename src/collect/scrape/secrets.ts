import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import type { MetricSource } from '../../job/metric-sources.js';

export interface Secrets {
  token?: string | undefined;
  ca?: string | undefined;
}

/** Read for every scrape, since a service account's token is replaced while a long run goes on. */
export async function readSecrets({ name, tokenFile, tokenEnv, tls }: MetricSource): Promise<Secrets> {
  const refusal = (problem: string, hint: string): NodebenchError =>
    new NodebenchError('input', `Metric source ${name}: ${problem}.`, { hint });
  // Someone may have written the token itself where its place belongs, so the messages repeat neither.
  const read = (key: string, path: string): Promise<string> =>
    readFile(path, 'utf8').catch((cause: NodeJS.ErrnoException) => {
      const reason = hasErrno(cause, 'ENOENT') ? 'there is no such file' : cause.code;
      throw refusal(`cannot read its ${key}: ${reason}`, 'Paths are relative to the job file.');
    });

  const token = (tokenFile ? await read('tokenFile', tokenFile) : tokenEnv && process.env[tokenEnv])?.trim();
  if (tokenEnv && !token)
    throw refusal(
      'the variable that tokenEnv names is not set',
      'Export it, and give tokenEnv its name without $.',
    );
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw refusal('its token is not one word of ASCII', 'Store the token alone, without "Bearer".');

  const ca = tls?.caFile && (await read('caFile', tls.caFile)).trim();
  try {
    if (ca !== undefined) new X509Certificate(ca);
  } catch (cause) {
    throw refusal(`its caFile holds no certificate (${messageOf(cause)})`, 'Save it in PEM form.');
  }
  return { token, ca };
}
