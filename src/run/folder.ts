import { existsSync } from 'node:fs';
import { readdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { lockFolder } from '../host/folder-lock.js';
import { makeResultFolder, unusableFolder } from '../result/writer.js';

const DEFAULT_PARENT = 'results';

export const OTHER_FOLDER_HINT = 'Choose another --out, or finish that run with --resume.';

export function defaultDirectory(jobName: string): string {
  return join(DEFAULT_PARENT, `${jobName}-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}`);
}

/** This job's newest folder in the default place that holds such a file. */
export async function newestDirectory(jobName: string, file: string): Promise<string> {
  const names = existsSync(DEFAULT_PARENT) ? await readdir(DEFAULT_PARENT) : [];
  const newest = names
    .filter(
      (name) =>
        name.replace(/-\d{8}T\d{6}Z$/, '') === jobName && existsSync(join(DEFAULT_PARENT, name, file)),
    )
    .sort()
    .at(-1);
  if (newest) return join(DEFAULT_PARENT, newest);
  throw new NodebenchError('input', `There is no run of ${jobName} under ${DEFAULT_PARENT}/ to resume.`, {
    hint: 'Name its folder with --out.',
  });
}

/** Keeps every other run out of the folder during `use`. A folder made for nothing is removed again. */
export async function withOwnFolder<T>(directory: string, use: () => Promise<T>): Promise<T> {
  const existed = existsSync(directory);
  await makeResultFolder(directory);
  const lock = await lockFolder(directory).catch((cause: unknown) => {
    throw unusableFolder(directory, cause);
  });
  if (!lock) {
    throw new NodebenchError('input', `Another run is writing to ${directory}.`, {
      hint: 'Wait for it to end, or choose another --out.',
    });
  }
  try {
    return await use();
  } finally {
    // It fails, rightly, for a folder that holds anything.
    if (!existed) await rmdir(directory).catch(() => undefined);
    await lock.close();
  }
}
