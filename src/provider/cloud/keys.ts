import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import { runOrThrow } from '../../host/host.js';
import { localHost } from '../../host/local.js';

export interface KeyPair {
  privateKey: string;
  /** "TYPE BASE64" */
  publicKey: string;
}

/** The keys for one VM, in a private folder. The user's own keys and known hosts are never touched. */
export class VmKeys {
  readonly folder: string;
  readonly #vmName: string;

  static async inNewFolder(vmName: string): Promise<VmKeys> {
    return new VmKeys(await mkdtemp(resolve(tmpdir(), 'nodebench-keys-')), vmName);
  }

  private constructor(folder: string, vmName: string) {
    this.folder = folder;
    this.#vmName = vmName;
  }

  async generate(name: 'login' | 'host'): Promise<KeyPair> {
    const path = join(this.folder, name);
    const command = ['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path];
    await runOrThrow(localHost, command, 'making a key for the VM');
    return {
      privateKey: await readFile(path, 'utf8'),
      publicKey: (await readFile(`${path}.pub`, 'utf8')).trim(),
    };
  }

  /** Returns its path. Secrets go to a CLI in files, since every user can read a command line. */
  async write(name: string, content: string): Promise<string> {
    await writeFile(join(this.folder, name), content, { mode: 0o600 });
    return join(this.folder, name);
  }

  async trust(hostKeys: readonly string[]): Promise<void> {
    await this.write('known_hosts', hostKeys.map((key) => `${this.#vmName} ${key}\n`).join(''));
  }

  /** Logs in with the `login` key, and accepts only the trusted host keys. */
  sshOptions(): string[] {
    return [
      `IdentityFile="${join(this.folder, 'login')}"`,
      'IdentitiesOnly=yes',
      `UserKnownHostsFile="${join(this.folder, 'known_hosts')}"`,
      'GlobalKnownHostsFile=/dev/null',
      `HostKeyAlias=${this.#vmName}`,
      'StrictHostKeyChecking=yes',
      'ForwardAgent=no',
    ].flatMap((option) => ['-o', option]);
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}

export async function requireSshClient(): Promise<void> {
  if ((await localHost.run(['ssh', '-V'])).exitCode === 0) return;
  throw new NodebenchError('run', 'ssh is not installed.', { hint: 'Install the OpenSSH client.' });
}
