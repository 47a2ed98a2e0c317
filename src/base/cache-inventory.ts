import { randomUUID } from 'node:crypto';
import { lstat, open, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digestOfFile } from './digest.js';
import { writeWhole } from './write-whole.js';

/** Reading a larger file on every use would slow each start, so it is read only when it has been touched. */
const ALWAYS_READ_BYTES = 4 * 2 ** 20;

interface InventoryItem {
  path: string;
  bytes: number;
  executable: boolean;
  /** Absent from the entries of older releases until their next use. */
  digest?: string;
  /** The file's ctime when it last had that digest. Every write moves it, and no program can set it back. */
  changedMs?: number;
}

export async function writeInventory(content: string, inventoryPath: string): Promise<void> {
  const inventory: InventoryItem[] = [];
  for (const path of await readdir(content, { recursive: true })) {
    const stats = await lstat(join(content, path));
    if (!stats.isFile()) continue;
    // After a power cut, a file that was never flushed can have the right size and hold zeros.
    const file = await open(join(content, path));
    await file.sync().finally(() => file.close());
    const digest = await digestOfFile(join(content, path));
    inventory.push({
      path,
      bytes: stats.size,
      executable: isExecutable(stats.mode),
      digest,
      changedMs: stats.ctimeMs,
    });
  }
  await writeFile(inventoryPath, JSON.stringify(inventory));
}

export async function matchesInventory(content: string, inventoryPath: string): Promise<boolean> {
  try {
    const text = await readFile(inventoryPath, 'utf8');
    const inventory = JSON.parse(text) as InventoryItem[];
    for (const item of inventory) {
      const path = join(content, item.path);
      const { size, mode, ctimeMs } = await lstat(path);
      if (size !== item.bytes || (item.executable && !isExecutable(mode))) return false;
      if (size > ALWAYS_READ_BYTES && ctimeMs === item.changedMs) continue;
      const digest = await digestOfFile(path);
      if (digest !== (item.digest ??= digest)) return false;
      item.changedMs = ctimeMs;
    }
    const checked = JSON.stringify(inventory);
    // A read-only cache still serves; its files are only read again next time.
    if (checked !== text)
      await writeWhole(inventoryPath, checked, { partial: `${inventoryPath}.${randomUUID()}` }).catch(
        () => undefined,
      );
    return true;
  } catch {
    return false;
  }
}

function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}
