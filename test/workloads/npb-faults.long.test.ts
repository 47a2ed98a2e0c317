import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.js';
import { definitionOf, run } from './programs.js';

// Each fault is planted in a kernel's computation, never in its check.
const FAULTS = [
  {
    name: 'npb-cg',
    fault: 'a matrix that is off in the eighth digit',
    file: 'generate.c',
    edit: ['0.1 - shift', '0.1000001 - shift'],
    reason: /^zeta is 8\.59717\d+, but the official value is 8\.5971775078648$/,
  },
  {
    name: 'npb-cg',
    fault: 'an answer that is not a number',
    file: 'generate.c',
    edit: ['0.1 - shift', 'NAN'],
    reason: /^zeta is -?nan/,
  },
  {
    name: 'npb-ep',
    fault: 'a rough logarithm',
    file: 'pairs.c',
    edit: ['power = 17', 'power = 3'],
    reason: /^the sum of X is/,
  },
  {
    name: 'npb-ep',
    fault: 'uncounted pairs',
    file: 'pairs.c',
    edit: ['annulus < ANNULI', 'annulus < 5'],
    reason: /^the number of accepted pairs is 13176372,/,
  },
  {
    name: 'npb-is',
    fault: 'ranks that are off by one',
    file: 'ranking.c',
    edit: ['smaller = first', 'smaller = first + 1'],
    reason: /^in round 1 key 48427 has rank 2, but the official value is 1$/,
  },
  {
    name: 'npb-is',
    fault: 'one wrong rank that no probe sees',
    file: 'ranking.c',
    edit: ['ranks[value] = smaller', 'ranks[value] = smaller + (group * values + value == 1000)'],
    reason: /^the ranks do not sort the keys at value 1000$/,
  },
  {
    name: 'npb-mg',
    fault: 'a boundary that does not wrap',
    file: 'operators.c',
    edit: ['beside[in.side] = beside[0]', 'beside[in.side] = 0'],
    reason: /^the residual norm is/,
  },
  {
    name: 'npb-ft',
    fault: 'single-precision roots of unity',
    file: 'fft.c',
    edit: ['cos(angle)', 'cosf(angle)'],
    reason: /^the checksum of step 1 is/,
  },
];

async function buildWithFault(name, file, [correct, faulty]) {
  const copy = folderWith();
  for (const part of ['common', name]) {
    await cp(new URL(`../../workloads/${part}`, import.meta.url), join(copy, part), { recursive: true });
  }
  const folder = join(copy, name);
  const source = await readFile(join(folder, file), 'utf8');
  expect(source).toContain(correct);
  await writeFile(join(folder, file), source.replace(correct, faulty));
  const { build } = definitionOf(name);
  // The later -O1 wins, and compiles in half the time.
  await execa('cc', [...build.flags, '-O1', '-o', name, ...build.sources, '-lm'], { cwd: folder });
  return join(folder, name);
}

test.each(FAULTS)(
  '$name fails verification on $fault',
  { timeout: 60_000 },
  async ({ name, file, edit, reason }) => {
    const binary = await buildWithFault(name, file, edit);
    const { result, exitCode } = await run(binary, ['--class', 'S']);
    expect(result).toMatchObject({ verified: false, reason: expect.stringMatching(reason) });
    expect(exitCode).toBe(1);
  },
);
