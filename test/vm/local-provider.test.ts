import { beforeAll, expect, test } from 'vitest';
import { installInGuest } from './install.js';
import { expectGuestState, GUEST_JOB, guestState, inGuest, SHOW_PROGRESS } from './support.js';

const JOB = {
  ...GUEST_JOB,
  target: { provider: 'local' },
  binaries: { folder: 'binaries' },
  scenarios: ['aggressor'],
  aggressor: { workers: 1 },
  variants: [{ name: 'static', kubelet: { cpuManagerPolicy: 'static' } }],
  workloads: [{ path: 'test/vm/witness', cpus: 2 }],
};

beforeAll(installInGuest);

test('an ordinary user with sudo runs the local provider, owns all that it writes, and keeps a clean host', async () => {
  const before = await guestState();
  await inGuest('cd installed && rm -rf out && cat >job.json', { input: JSON.stringify(JOB) });
  await inGuest('cd installed && binaries/node dist/cli/main.js run job.json --out out', SHOW_PROGRESS);

  expect(JSON.parse(await inGuest('cat installed/out/run.json'))).toMatchObject({
    status: 'complete',
    provider: 'local',
  });
  expect(JSON.parse(await inGuest('cat installed/out/trials.jsonl'))).toMatchObject({
    status: 'ok',
    placement: { cpus: '2-3', exclusive: true },
    neighbour: { cpus: '0-1,4-7' },
  });
  expect(await inGuest('id -un')).toBe('tester');
  expect(await inGuest("find installed/out .cache/nodebench -printf '%u\\n' | sort -u")).toBe('tester');
  await expectGuestState(before);
});
