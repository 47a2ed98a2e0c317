import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import type { Warning } from '../base/warning.js';
import { writeWhole } from '../base/write-whole.js';
import { cloudPlaceSchema } from './cloud/cloud.js';
import { ownerSchema, thisProcess } from './owner.js';

const resourceSchema = z.object({
  /** Such as `kind cluster` or `namespace`. */
  kind: z.string(),
  description: z.string(),
  /** How to delete it, from any folder. A command must also succeed when the resource is already gone. */
  remove: z.union([
    z.object({ command: z.array(z.string()).min(1) }),
    z.object({ kubeconfig: z.string(), context: z.string(), namespace: z.string() }),
    z.object({ cloud: cloudPlaceSchema, vm: z.string() }),
  ]),
});
const entrySchema = resourceSchema.extend({ owner: ownerSchema });

export type Resource = z.infer<typeof resourceSchema>;
export type JournalEntry = z.infer<typeof entrySchema> & Journalled & { path: string };

export interface Journalled {
  /** Call it once the resource is gone. */
  forget(): Promise<void>;
}

// Not in the cache, which people delete freely and CI systems copy between machines.
export function journalFolder(): string {
  return resolve(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'nodebench', 'journal');
}

/** Notes a resource for `nodebench cleanup`. Call it before creating the resource, so that no kill falls between. */
export async function journalResource(resource: Resource): Promise<Journalled> {
  const path = join(journalFolder(), `${randomUUID()}.json`);
  try {
    await mkdir(journalFolder(), { recursive: true, mode: 0o700 });
    await writeWhole(path, JSON.stringify({ ...resource, owner: await thisProcess() }), { mode: 0o600 });
  } catch (cause) {
    throw new NodebenchError(
      'run',
      `Cannot write to the journal in ${journalFolder()}: ${messageOf(cause)}`,
      {
        hint: 'Set XDG_STATE_HOME to a folder that you can write to.',
        cause,
      },
    );
  }
  return journalledAt(path);
}

/** The entries of live and dead runs alike. */
export async function readJournal(onWarning: (warning: Warning) => void): Promise<JournalEntry[]> {
  const names = await readdir(journalFolder()).catch((error: unknown) => {
    if (hasErrno(error, 'ENOENT')) return [];
    throw error;
  });
  const entries: JournalEntry[] = [];
  for (const name of names.filter((file) => file.endsWith('.json')).sort()) {
    const path = join(journalFolder(), name);
    try {
      entries.push({
        ...entrySchema.parse(JSON.parse(await readFile(path, 'utf8'))),
        ...journalledAt(path),
        path,
      });
    } catch (error) {
      if (hasErrno(error, 'ENOENT')) continue;
      onWarning({
        code: 'journal-damaged',
        message: `${path} cannot be read as a journal entry, and is skipped.`,
      });
    }
  }
  return entries;
}

function journalledAt(path: string): Journalled {
  return { forget: () => rm(path, { force: true }) };
}
