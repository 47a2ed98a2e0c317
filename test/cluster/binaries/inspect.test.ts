import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readVersion } from '../../../src/cluster/binaries/inspect.js';
import { folderWith } from '../../support/folder.js';
import { NATIVE } from '../../workload/fixtures.js';

test('a fresh copy that is still open for writing is asked again', async () => {
  const path = join(folderWith(), 'runc');
  const descriptor = openSync(path, 'w', 0o755);
  writeSync(descriptor, '#!/bin/sh\necho runc version 1.2.3\n');
  setTimeout(() => closeSync(descriptor), 200);
  expect(await readVersion('runc', path, { architecture: NATIVE })).toBe('1.2.3');
});
