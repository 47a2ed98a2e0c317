// Run after changing a key, a flag, a ready job or a built-in workload: npm run docs
import { readFile, writeFile } from 'node:fs/promises';
import { referencePages, refreshed } from './reference/pages.js';

for (const page of referencePages()) await writeFile(page, await refreshed(await readFile(page, 'utf8')));
