import { defineConfig } from 'vitest/config';

// Each of these takes minutes, so it has a command of its own and stays out of `npm test`.
export default defineConfig({
  test: {
    include: ['test/slow/*.slow.ts'],
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
