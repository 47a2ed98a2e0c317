import { rename, rm, writeFile } from 'node:fs/promises';

/**
 * Leaves the old file or the whole new one, whatever happens. write-file-atomic will not do: it overlooks a short
 * write, and so publishes half a file when the disk fills.
 */
export async function writeWhole(
  path: string,
  text: string,
  { partial = partialPath(path), mode }: { partial?: string; mode?: number } = {},
): Promise<void> {
  try {
    await writeFile(partial, text, { flush: true, mode });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** Always the same name, so that the next write takes away what a killed one left. Rival writers need their own. */
export function partialPath(path: string): string {
  return `${path}.partial`;
}
