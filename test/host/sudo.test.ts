import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { localHost } from '../../src/host/local.js';
import { SUDO } from '../../src/host/sudo.js';
import { folderWith } from '../support/folder.js';

// What decides whether the real one takes the terminal is the kind of its stdout.
const STAND_IN = '#!/bin/sh\n[ -p /dev/stdout ] && echo fifo\nshift\nexec "$@"\n';

test('under sudo, a command writes to a FIFO, outlives Ctrl-C, and keeps its input and exit code', async () => {
  const folder = folderWith({ sudo: STAND_IN });
  chmodSync(join(folder, 'sudo'), 0o755);
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stdin, stdout, ended } = localHost.start([...SUDO, 'sh', '-c', 'kill -INT $$; cat; exit 7']);
  stdin.end('typed\n');
  expect([await text(stdout), await ended]).toEqual(['fifo\ntyped\n', { exitCode: 7, stderr: '' }]);
});
