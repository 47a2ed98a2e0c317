import { expect, test } from 'vitest';
import { addLoadDoubts } from '../../src/run/server.js';

function doubtsOf(record, metrics = {}) {
  const evidence = { warnings: [], metrics, add() {} };
  const calm = { wall_s: 2, cpu_s: 0.4, runqueue_wait_s: 0.1, throttled_s: 0, cpus: [0] };
  addLoadDoubts(evidence, { cpus: [1] }, { plan: { program: { threads: 1 } } }, { ...calm, ...record });
  return evidence.warnings.map(({ code }) => code);
}

test.for([
  ['a calm load on its own CPU', {}, { send_lag_p99_ms: 0.1, p99_ms: 5 }, []],
  ["a load on the server's CPU", { cpus: [0, 1] }, {}, ['load-shares-cpus']],
  ['a load that never idles', { cpu_s: 1.2, runqueue_wait_s: 0.7 }, {}, ['load-bottleneck']],
  ['a throttled load', { throttled_s: 0.5 }, {}, ['load-bottleneck']],
  ['a load that sends late', {}, { send_lag_p99_ms: 4, p99_ms: 5 }, ['load-bottleneck']],
])('%s gets its doubts', ([, record, metrics, codes]) => {
  expect(doubtsOf(record, metrics)).toEqual(codes);
});
