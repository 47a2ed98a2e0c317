import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const NEEDS_NODE = ['test/e2e/**', 'test/vm/**'];

// A file's name keeps it out of `npm run test:quick`: `browser` and `server` say what it needs, and
// `long` that it waits for whole runs or full-size programs.
const LONG = 'test/**/{,*.}{browser,server,long}.test.{ts,tsx}';

// Loading modules anew takes longer than most files' tests, so only a file that replaces one gets its own worker.
const MOCKING = readdirSync(join(import.meta.dirname, 'test'), { recursive: true, encoding: 'utf8' })
  .filter((path) => /\.test\.tsx?$/.test(path))
  .map((path) => `test/${path}`)
  .filter((path) => /\bvi\.(mock|doMock)\(/.test(readFileSync(join(import.meta.dirname, path), 'utf8')));

const WITHOUT_NODE = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // Most tests wait on child processes. Set here, since a project's own value would override --maxWorkers.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...WITHOUT_NODE,
          name: 'quick',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: [...NEEDS_NODE, LONG, ...MOCKING],
          isolate: false,
          setupFiles: ['test/support/reset-worker.ts'],
        },
      },
      { test: { ...WITHOUT_NODE, name: 'quick-mocking', include: MOCKING, exclude: [...NEEDS_NODE, LONG] } },
      { test: { ...WITHOUT_NODE, name: 'long', include: [LONG], exclude: NEEDS_NODE } },
      {
        // A machine runs one node at a time, and nothing else should compete with it.
        test: {
          name: 'node',
          include: ['test/e2e/**/*.test.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
