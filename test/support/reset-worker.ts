import { afterAll, vi } from 'vitest';

// Quick test files share their worker, so each leaves it as it was.
const cwd = process.cwd();
afterAll(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.useRealTimers();
  process.chdir(cwd);
});
