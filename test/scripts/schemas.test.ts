import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { editorSchemas } from '../../scripts/schemas.js';

const read = (path) => readFileSync(path, 'utf8');
const published = (kind) => z.fromJSONSchema(JSON.parse(read(`schemas/${kind}.schema.json`)));
const yamlIn = (folder, recursive) =>
  readdirSync(folder, { recursive, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => `${folder}/${name}`);

test.each(Object.entries(editorSchemas()))('%s is current', (name, text) => {
  expect(read(`schemas/${name}`), 'run: npx tsx scripts/write-schemas.ts').toBe(text);
});

test.each([...yamlIn('jobs', false), ...yamlIn('workloads', true), ...yamlIn('templates', true)])(
  'an editor accepts %s, but not with a misspelt key',
  (path) => {
    const schema = published(path.endsWith('/workload.yaml') ? 'workload' : 'job');
    const data = parse(read(path), { merge: true });
    expect(schema.safeParse(data).error).toBeUndefined();
    expect(schema.safeParse({ ...data, nmae: 'a' }).success).toBe(false);
  },
);
