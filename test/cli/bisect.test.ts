import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { bisectCommand } from '../../src/cli/bisect.js';
import { runJob } from '../../src/run/run.js';
import { folderWith } from '../support/folder.js';
import { runCommands } from '../support/commands.js';
import { MACHINE, syntheticSet } from '../support/result-sets.js';

// Planning and judging are real. The runs are made up, since each real one takes minutes.
vi.mock('../../src/run/run.js');
vi.mock('../../src/host/inspect.js', () => ({ inspectMachine: async () => MACHINE }));
vi.mock('../../src/cli/interrupt.js', () => ({ interruptSignal: () => new AbortController().signal }));

const SECONDS = { '1.33.4': 2, '1.34.3': 2, slow: 2 };
const bisect = (...args) => runCommands([bisectCommand()], ['bisect', ...args]);
const ranVariants = () => vi.mocked(runJob).mock.calls.map(([job]) => job.spec.variants);

beforeEach(() => {
  vi.mocked(runJob).mockReset();
  vi.mocked(runJob).mockImplementation(async ({ spec }) => {
    const variants = spec.variants.map(({ name, kubernetes, kubeletBinary }) => {
      const kubelet = kubernetes ?? kubeletBinary.split('/').at(-1);
      if (kubelet === 'broken') throw new Error('kubelet ended unexpectedly');
      return [name, SECONDS[kubelet] ?? 1];
    });
    return syntheticSet({ variants: Object.fromEntries(variants) });
  });
});

function builds(...names) {
  const folder = folderWith({ good: '', same: '', slow: '', broken: '' });
  return names.map((name) => join(folder, name));
}

test('it names the first bad release, comparing only pairs within the skew', async () => {
  const { exitCode, stdout } = await bisect('release-regression', '1.29.4', 'v1.32.3', '1.33.4', '1.34.3');
  expect(exitCode).toBe(1);
  expect(stdout).toContain('The first bad kubelet is 1.33.4. The last good one is v1.32.3.');
  expect(ranVariants().map((pair) => pair.map(({ kubernetes }) => kubernetes).join(' '))).toEqual([
    '1.29.4 1.32.3',
    '1.32.3 1.34.3',
    '1.32.3 1.33.4',
  ]);
});

test.for([
  { flags: [], policy: 'static' },
  { flags: ['--variant', 'none'], policy: 'none' },
])('with $flags both kubelets get the settings of $policy', async ({ flags, policy }) => {
  const { exitCode } = await bisect('quick', '1.31', '1.32', '--provider', 'local', ...flags);
  expect(exitCode).toBe(0);
  expect(ranVariants()[0].map(({ kubelet }) => kubelet.cpuManagerPolicy)).toEqual([policy, policy]);
});

test('a build that does not start stays a suspect', async () => {
  const [good, broken, slow] = builds('good', 'broken', 'slow');
  const result = await bisect('release-regression', good, broken, slow);
  expect(result.stdout).toContain('cannot tell\n  kubelet ended unexpectedly');
  expect(result.stdout).toContain(`is one of ${broken}, ${slow}.`);
  expect(result.exitCode).toBe(1);
  expect((await bisect('release-regression', good, broken)).exitCode).toBe(3);
});

test.for([
  ['1.33.4', 'at least two'],
  ['1.33.4 1.32.3', 'oldest first'],
  ['1.33 1.33.4', 'oldest first'],
  ['1.29.4 1.34.3', 'such as 1.32'],
  ['1.32.3 no/kubelet', 'neither a file nor a release'],
  ['1.32.3 1.33.4 --variant other', 'no variant other'],
  ['1.32.3 1.33.4 --provider process', 'runs no kubelet'],
])('%s is refused before anything runs', async ([args, message]) => {
  const { exitCode, stderr } = await bisect('release-regression', ...args.split(' '));
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
  expect(runJob).not.toHaveBeenCalled();
});

test.for([
  ['same', 0],
  ['slow', 1],
  ['broken', 125],
  ['missing', 125],
])('with --git, a %s build exits %i', async ([build, exitCode]) => {
  expect((await bisect('release-regression', ...builds('good', build), '--git')).exitCode).toBe(exitCode);
});

test.for([
  [['no-such-job', '1.32', '1.33']],
  [['release-regression', 'no/kubelet', '1.33']],
  [['release-regression', '1.32', '1.33', '1.34']],
  [['release-regression', '1.32', '1.33', '--rounds', 'many']],
  [['release-regression', '1.32', '1.33', '--misspelt']],
])('with --git, %j stops the search and blames no commit', async ([args]) => {
  expect((await bisect(...args, '--git')).exitCode).toBe(128);
});
