import { defineConfig } from 'vitest/config';

// Installing takes minutes and a registry, so these stay out of `npm test`.
export default defineConfig({
  test: { include: ['test/package/*.slow.ts'], testTimeout: 600_000, hookTimeout: 600_000 },
});
