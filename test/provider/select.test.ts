import { expect, test, vi } from 'vitest';
import { selectProvider } from '../../src/provider/select.js';

test.for([
  ['gce', true],
  ['ec2', true],
  ['kind', true],
  ['local', false],
])('choosing %s says that it is experimental: %s', async ([provider, isExperimental]) => {
  const onProgress = vi.fn();
  await selectProvider({ provider }, { onProgress });
  expect(onProgress.mock.calls.join().includes('Experimental')).toBe(isExperimental);
});
