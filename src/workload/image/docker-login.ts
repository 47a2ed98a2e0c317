import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { hasErrno, NodebenchError } from '../../base/errors.js';
import { registryOf } from './reference.js';

const text = z.string().optional();
const configSchema = z.object({
  auths: z
    .record(z.string(), z.object({ auth: text, username: text, password: text, identitytoken: text }))
    .nullish(),
});

export function dockerConfigPath(): string {
  return join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
}

export interface Login {
  /** The Authorization header for a user and password. */
  basic?: string;
  /** An OAuth refresh token, as `az acr login` stores. The password beside it is empty. */
  identityToken?: string;
}

/** What `docker login` stored for a registry. */
export async function storedLogin(registry: string): Promise<Login> {
  for (const [address, entry] of Object.entries((await readConfig()).auths ?? {})) {
    if (registryOf(address.replace(/^https?:\/\/|\/.*$/g, '')) !== registry) continue;
    const { auth, username, password, identitytoken: identityToken } = entry;
    const pair = auth
      ? Buffer.from(auth, 'base64')
      : username && Buffer.from(`${username}:${password ?? ''}`);
    if (pair || identityToken)
      return { basic: pair ? `Basic ${pair.toString('base64')}` : undefined, identityToken };
  }
  return {};
}

async function readConfig(): Promise<z.infer<typeof configSchema>> {
  const path = dockerConfigPath();
  try {
    return configSchema.parse(JSON.parse(new TextDecoder().decode(await readFile(path)).trim() || '{}'));
  } catch (error) {
    if (hasErrno(error, 'ENOENT')) return {};
    // The parser's own message would quote the file, passwords and all.
    throw new NodebenchError('input', `Cannot read the registry logins in ${path}.`, {
      hint: 'Check that you may read it and that it is JSON, or set DOCKER_CONFIG to another folder.',
    });
  }
}
