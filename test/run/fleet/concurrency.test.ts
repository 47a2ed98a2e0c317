import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { deferred } from '../../../src/base/waiting.js';
import { loadJobOrFleet } from '../../../src/job/load.js';
import { writeRun, writeTrials } from '../../../src/result/writer.js';
import { runFleet } from '../../../src/run/fleet/run-fleet.js';
import { runJob } from '../../../src/run/run.js';
import { folderWith } from '../../support/folder.js';
import { syntheticSet } from '../../support/result-sets.js';
import { SMALL_JOB } from '../../support/small-job.js';

// Several real machines are not to be had, so each host's first letter stands for its boot ID.
vi.mock('../../../src/provider/identity.js', async (original) => ({
  ...(await original()),
  identifyMachines: async ({ target }) => [target.host[0]],
}));
vi.mock('../../../src/run/planning.js', () => ({ planJob: async () => ({}) }));
vi.mock('../../../src/run/run.js', async (original) => ({ ...(await original()), runJob: vi.fn() }));

async function fleetOn(hosts, concurrency?) {
  const targets = hosts.map((host) => ({ name: host, provider: 'ssh', host }));
  const folder = folderWith({ 'job.yaml': { ...SMALL_JOB, target: undefined, targets, concurrency } });
  return { fleet: await loadJobOrFleet(join(folder, 'job.yaml')), out: join(folder, 'out') };
}

async function save(directory, { run, trials } = syntheticSet()) {
  mkdirSync(directory, { recursive: true });
  await writeRun(directory, run);
  await writeTrials(directory, trials);
  return { directory, run, trials };
}

test("remote targets run together up to the limit, and one's failure leaves the others running", async () => {
  const { fleet, out } = await fleetOn(['a1', 'a2', 'b', 'c'], 2);
  const started = new Map();
  vi.mocked(runJob).mockImplementation(async ({ spec }, options) => {
    const ending = deferred();
    started.set(spec.target.host, ending);
    await ending.promise;
    return save(options.out);
  });
  const running = runFleet(fleet, { out });
  const expectStarted = (...hosts) =>
    expect.poll(() => [...started.keys()], { timeout: 20_000 }).toEqual(hosts);
  await expectStarted('a1', 'b');
  started.get('b').reject(new Error('It broke.'));
  await expectStarted('a1', 'b', 'c');
  started.get('a1').resolve();
  await expectStarted('a1', 'b', 'c', 'a2');
  for (const ending of started.values()) ending.resolve();
  const outcomes = (await running).targets.map(({ set, failure }) => failure?.message ?? set.run.status);
  expect(outcomes).toEqual(['complete', 'complete', 'It broke.', 'complete']);
});

test('on resume, a target that failed before its first trial starts anew, even with other settings', async () => {
  const { fleet, out } = await fleetOn(['a']);
  const { run } = syntheticSet({ run: { status: 'incomplete', job: { rounds: 99 } } });
  await save(join(out, 'a'), { run, trials: [] });
  vi.mocked(runJob).mockImplementation((_, options) => save(options.out));
  await runFleet(fleet, { out, resume: true });
  expect(runJob).toHaveBeenLastCalledWith(expect.anything(), expect.objectContaining({ resume: false }));
});
