import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const FILES = readdirSync(import.meta.dirname, { recursive: true }).filter((path) =>
  /\.test\.tsx?$/.test(path),
);
const NOT_QUICK = /^(e2e|vm)\/|\b(browser|server|long)\.test\./;

test.for([
  ['a browser is named *.browser.test.ts', /support\/browser\.js/],
  ['a server is named *.server.test.ts', /\b(startSshd|loopbackRegistry|isolatedAws)\(/],
  ['a node is in test/e2e', /\brequireNode\b/],
])('a file that needs %s', ([, sign]) => {
  const needing = FILES.filter((path) => sign.test(readFileSync(join(import.meta.dirname, path), 'utf8')));
  expect(needing).not.toEqual([]);
  expect(needing.filter((path) => !NOT_QUICK.test(path))).toEqual([]);
});
