import { defineConfig } from 'vitest/config';

const ALL = 'test/**/*.test.{ts,tsx}';
const NEEDS_NODE = ['test/e2e/**', 'test/vm/**'];

// A file's name keeps it out of `npm run test:quick`: `browser` and `server` say what it needs, and
// `long` that it waits for whole runs or full-size programs.
const NOT_QUICK = 'test/**/{,*.}{browser,server,long}.test.{ts,tsx}';

// Most of these tests wait on child processes.
const SHARED = { maxWorkers: '100%', testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...SHARED, name: 'quick', include: [ALL], exclude: [...NEEDS_NODE, NOT_QUICK] } },
      { test: { ...SHARED, name: 'long', include: [NOT_QUICK], exclude: NEEDS_NODE } },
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
