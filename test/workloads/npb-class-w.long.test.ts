import { describe, expect, test } from 'vitest';
import { builtBinary } from '../support/workloads.js';
import { run } from './programs.js';

describe.each(['npb-cg', 'npb-ep', 'npb-is', 'npb-mg', 'npb-ft'])('%s', (name) => {
  test.each([1, 3])('class W matches the official values on %i threads', async (threads) => {
    expect(await run(await builtBinary(name), ['--class', 'W'], { threads })).toMatchObject({
      lines: [{ verified: true, class: 'W', threads }],
      stderr: '',
      exitCode: 0,
    });
  });
});
