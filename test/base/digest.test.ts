import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { digestOf, digestOfFile } from '../../src/base/digest.js';
import { packagePath } from '../../src/base/package.js';

test('a digest matches the SHA-256 test vector', () => {
  expect(digestOf('abc')).toBe('sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

test("a file's digest is that of its bytes", async () => {
  const path = packagePath('package-lock.json');
  expect(await digestOfFile(path)).toBe(digestOf(await readFile(path)));
});
