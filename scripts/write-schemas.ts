// Run after changing the keys of a job or workload file: npx tsx scripts/write-schemas.ts
import { writeFile } from 'node:fs/promises';
import { packagePath } from '../src/base/package.js';
import { editorSchemas } from './schemas.js';

for (const [name, text] of Object.entries(editorSchemas()))
  await writeFile(packagePath(`schemas/${name}`), text);
