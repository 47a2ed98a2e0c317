import { constants } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { execa } from 'execa';
import { hasErrno } from '../base/errors.js';

// From <fcntl.h> on macOS, which has no flock command. Node.js passes it on, but does not name it.
const O_EXLOCK = 0x20;

/**
 * Takes flock(2) on a folder of this machine, until the handle is closed. Undefined when someone else has it.
 * Unlike a lock file it needs no disk space, and cannot go stale: it ends with the process, however that ends.
 */
export async function lockFolder(directory: string): Promise<FileHandle | undefined> {
  if (process.platform !== 'linux') {
    return open(directory, constants.O_NONBLOCK | O_EXLOCK).catch((error: unknown) => {
      if (hasErrno(error, 'EAGAIN')) return undefined;
      throw error;
    });
  }
  const folder = await open(directory);
  // The lock belongs to the open folder that the command shares with us, and so outlives the command.
  const stdin = folder.fd as 0;
  const { failed, exitCode, stderr, shortMessage } = await execa('flock', ['-n', '0'], {
    stdin,
    reject: false,
  });
  if (!failed) return folder;
  await folder.close();
  if (exitCode === 1 && stderr === '') return undefined;
  throw new Error(stderr || shortMessage);
}
