// Writes expected/ from a built checkout of the release: npx tsx test/releases/record.ts CHECKOUT
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { format } from 'prettier';
import { reusedCli } from '../support/reused-cli.js';
import { outputOf, OUTPUTS, plansOf, RELEASE } from './observe.js';

async function store(name, value) {
  const text = await format(JSON.stringify(value), { parser: 'json', printWidth: 700 });
  writeFileSync(join(RELEASE, 'expected', `${name}.json`), text);
}

const root = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), 'nodebench-record-'));
const cli = reusedCli({ cli: join(root, 'dist/cli/main.js') });
try {
  for (const name of Object.keys(OUTPUTS)) await store(name, await outputOf(cli, name, scratch));
  await store('plans', await plansOf(root));
} finally {
  await cli.close();
  rmSync(scratch, { recursive: true });
}
