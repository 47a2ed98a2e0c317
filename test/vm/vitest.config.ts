import { defineConfig } from 'vitest/config';

const HALF_AN_HOUR_MS = 30 * 60_000;

export default defineConfig({
  test: {
    include: ['test/vm/*.test.ts'],
    globalSetup: 'test/vm/global-setup.ts',
    // The guest runs one node at a time.
    fileParallelism: false,
    testTimeout: HALF_AN_HOUR_MS,
    hookTimeout: HALF_AN_HOUR_MS,
  },
});
