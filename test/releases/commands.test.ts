import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../support/folder.js';
import { reusedCli } from '../support/reused-cli.js';
import { RELEASE } from './observe.js';

const { flags, exitCodes } = parse(readFileSync(join(RELEASE, 'commands.yaml'), 'utf8'));
const cli = reusedCli();
afterAll(() => cli.close());

/** An unknown flag comes last, so that the command stops once it has accepted the rest. */
async function isAccepted(line, cwd) {
  // The second stops a flag that has come to take a value.
  const { stderr } = await cli.run(`${line} --unknown-flag --second-unknown-flag`, cwd);
  return stderr.includes("unknown option '--unknown-flag'");
}

test.for(Object.keys(flags))('%s takes each released flag', async (command) => {
  const cwd = folderWith();
  const uses = Object.entries(flags[command]).flatMap(
    ([flag, values]) => values?.map((value) => `${flag}=${value}`) ?? flag,
  );
  const refused = [];
  for (const use of uses) if (!(await isAccepted(`${command} ${use}`, cwd))) refused.push(use);
  expect(uses).not.toEqual([]);
  expect(refused).toEqual([]);
});

test.for([
  'check dir --lax',
  'check dir --strict=yes',
  'check dir --junit',
  'compare dir --format=xml',
  'chek dir',
])('%s would count as refused', async (line) => {
  expect(await isAccepted(line, folderWith())).toBe(false);
});

test.for(Object.entries(exitCodes))('%s exits %i', async ([lines, expected]) => {
  const cwd = folderWith();
  for (const part of ['results', 'imports', 'jobs'])
    if (lines.includes(part)) cpSync(join(RELEASE, part), join(cwd, part), { recursive: true });
  const steps = lines.split(' && ');
  for (const [index, line] of steps.entries()) {
    const { exitCode, stderr } = await cli.run(line, cwd);
    expect(exitCode, stderr).toBe(index === steps.length - 1 ? expected : 0);
  }
});
