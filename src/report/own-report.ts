import { readFile } from 'node:fs/promises';
import { NodebenchError } from '../base/errors.js';

// The end of the title that every release has given its pages.
export const TITLE_SUFFIX = ' · nodebench';

/** Refuses a file at `path` that nodebench did not write: other tools call theirs report.html too. */
export async function requireOwnReport(path: string, hint: string): Promise<void> {
  // What cannot be read is absent, or is left to the write, which names the cause.
  const page = await readFile(path, 'utf8').catch(() => '');
  if (page === '' || (page.includes(`${TITLE_SUFFIX}</title>`) && page.includes('<footer>Made by nodebench')))
    return;
  throw new NodebenchError('input', `${path} was not written by nodebench, so it is left as it is.`, {
    hint,
  });
}
