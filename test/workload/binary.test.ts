import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { staticArchitecture } from '../../src/workload/binary.js';
import { folderWith } from '../support/folder.js';

const MACHINES = { amd64: 62, arm64: 183 };
const [PT_LOAD, PT_INTERP, PT_NOTE] = [1, 3, 4];

/** An ELF header and, after a gap, a table of segments of these types. */
function elfFile(architecture, gap, segments) {
  const bytes = Buffer.alloc(64 + gap + 56 * segments.length);
  bytes.write('\x7fELF\x02\x01', 'latin1');
  bytes.writeUInt16LE(2, 16);
  bytes.writeUInt16LE(MACHINES[architecture], 18);
  bytes.writeUInt32LE(0x400000, 24);
  bytes.writeUInt32LE(64 + gap, 32);
  bytes.writeUInt16LE(segments.length, 56);
  segments.forEach((type, index) => bytes.writeUInt32LE(type, 64 + gap + 56 * index));
  return bytes;
}

test('a program is static unless some segment names an interpreter, and one cut anywhere is bad input', async () => {
  const path = join(folderWith(), 'program');
  const outcomeOf = (bytes) => {
    writeFileSync(path, bytes);
    return staticArchitecture(path).catch(({ code }) => code);
  };
  const architectures = fc.constantFrom(...Object.keys(MACHINES));
  const tables = fc.array(fc.constantFrom(PT_LOAD, PT_NOTE, PT_INTERP), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      architectures,
      fc.nat(99),
      tables,
      fc.nat(),
      async (architecture, gap, segments, cut) => {
        const bytes = elfFile(architecture, gap, segments);
        expect(await outcomeOf(bytes)).toBe(segments.includes(PT_INTERP) ? 'input' : architecture);
        expect(await outcomeOf(bytes.subarray(0, cut % bytes.length))).toBe('input');
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
