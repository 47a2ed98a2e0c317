import { join } from 'node:path';
import { cachedFolder } from '../../src/base/cache.js';
import { digestOfFile } from '../../src/base/digest.js';
import { packagePath } from '../../src/base/package.js';
import { runOrThrow } from '../../src/host/host.js';
import { localHost } from '../../src/host/local.js';

/** The cached folder with the guest's disk, kernel and SSH keys. Building it needs root and mmdebstrap. */
export async function guestImage(signal?: AbortSignal): Promise<string> {
  const script = packagePath('test/vm/build-guest.sh');
  const recipe = (await digestOfFile(script)).slice(-16);
  return cachedFolder(`guests/${recipe}`, async (folder) => {
    for (const key of ['host-key', 'user-key']) {
      const keygen = ['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', key, '-f', join(folder, key)];
      await runOrThrow(localHost, keygen, "making the guest's SSH keys");
    }
    const build = [...(await localHost.rootPrefix()), 'nice', '-n', '19', 'sh', script, folder];
    await runOrThrow(localHost, build, 'building the guest, which needs mmdebstrap and e2fsprogs', {
      signal,
    });
  });
}
