// Lets `npm start` and `npm test` work in a fresh clone. It runs before any dependency is installed.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modifiedMs('node_modules/.package-lock.json') >= modifiedMs('package-lock.json');

// Installing also builds. Its output goes to stderr, since stdout is for results.
const command = isInstalled ? 'npm run --silent build' : 'npm ci --include=dev';
process.exitCode = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
