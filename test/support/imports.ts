import { join } from 'node:path';
import { importFiles } from '../../src/result/import/import-files.js';
import { readResultSet } from '../../src/result/reader.js';
import { folderWith } from './folder.js';

/** Imports these files together, and reads back what was written. */
export async function imported(files: Record<string, string | Buffer>, options = {}) {
  const folder = folderWith(files);
  const paths = Object.keys(files).map((name) => join(folder, name));
  const sets = await importFiles(paths, { out: join(folder, 'out'), ...options });
  return Promise.all(sets.map(({ directory }) => readResultSet(directory)));
}
