import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { packagePath } from '../../src/base/package.js';
import { parseNodeUsage } from '../../src/cluster/cgroup-figures.js';
import { outsideCpuSeconds } from '../../src/collect/disturbance.js';
import { printed } from '../support/cli.js';
import { MACHINE, syntheticSet } from '../support/result-sets.js';

test("the node's own time, interrupts and other machines' CPUs are not counted as outside", () => {
  const usage = (node, user) =>
    parseNodeUsage(
      [
        `node usage_usec ${node * 1e6}`,
        'host cpu  9 9 9 9',
        ...[0, 1, 2].map((cpu) => `host cpu${cpu} ${user} 0 50 7 0 ${user} ${user}`),
      ].join('\n'),
    );
  expect(outsideCpuSeconds(usage(10, 1000), usage(13, 1200), MACHINE)).toBeCloseTo(1);
  expect(outsideCpuSeconds(parseNodeUsage(''), parseNodeUsage(''), MACHINE)).toBeNaN();
});

test.each([
  ['a hog outside the node', { outside_cpu_s: 0.6 }, ['disturbed']],
  ['steal', { steal_s: 0.3 }, ['disturbed']],
  ['a little of each', { outside_cpu_s: 0.15, steal_s: 0.15 }, []],
  ['its own load', { foreign_cpu_s: 0.9 }, []],
])('on shared CPUs, %s gets its notices', (_, metrics, codes) => {
  const placement = { cpus: '0-1', exclusive: false };
  const containers = [{ pod: 'load', role: 'load', container: 'main', placement }];
  const set = syntheticSet({ trial: () => ({ placement, containers, metrics: { wall_s: 1, ...metrics } }) });
  expect(compareVariants(set).notices.map(({ code }) => code)).toEqual(codes);
});

test.for([true, false])('a harness knows whether it was stopped: %s', async (isStopped) => {
  const script = `import { noticingPauses } from '${packagePath('dist/collect/disturbance.js')}';
    const work = () => new Promise((end) => { console.log('working'); process.stdin.on('end', end).resume(); });
    console.log(await noticingPauses(work));`;
  const child = execa(process.execPath, ['--input-type=module', '-e', script]);
  await printed(child.stdout, /working/);
  for (const signal of isStopped ? ['SIGSTOP', 'SIGCONT'] : []) {
    process.kill(child.pid, signal);
    await sleep(100);
  }
  child.stdin.end();
  expect((await child).stdout).toBe(`working\n${isStopped}`);
});
