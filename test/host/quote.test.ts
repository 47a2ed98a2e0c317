import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/host/quote.js';

const special = fc.constantFrom(...' \t\n\r\'"\\$`!*?[]{}()<>|&;#~=%-'.split(''), '$(id)', '$HOME');
const character = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((text) => text !== '\0');
const word = fc.string({ unit: fc.oneof(special, character) });

test.each(['sh', 'bash'])('any words reach a program through %s exactly as given', (shell) => {
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 30, size: 'max' }), (words) => {
      const output = execFileSync(shell, ['-c', shellQuote(['printf', '%s\\0', ...words])], {
        encoding: 'utf8',
      });
      expect(output.split('\0').slice(0, -1)).toEqual(words);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a first word with an equals sign is a program, not an assignment', () => {
  expect(() => execFileSync('sh', ['-c', shellQuote(['a=b', 'true'])], { stdio: 'pipe' })).toThrow(
    /not found/,
  );
});
