import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { beforeEach, expect, test, vi } from 'vitest';
import { threadsPerCore } from '../../../src/base/machine.js';
import { SshHost } from '../../../src/host/ssh.js';
import { gceProvider } from '../../../src/provider/cloud/gce.js';
import { acquireOverSsh } from '../../../src/provider/ssh/acquire.js';
import { folderWith } from '../../support/folder.js';
import { optionsFor, ownJournal, recordingReporter, standInGcloud } from '../../support/clouds.js';
import { startSshd } from '../../support/sshd.js';

// The real one needs root and a machine without a kubelet.
vi.mock('../../../src/provider/ssh/acquire.js');

const GCE = { provider: 'gce' };
let journal;
beforeEach(() => {
  journal = ownJournal();
  vi.mocked(acquireOverSsh)
    .mockReset()
    .mockResolvedValue({ release: async () => {} });
});

const acquire = async (target = GCE, rest = {}, reporter = recordingReporter()) =>
  gceProvider.acquire(await optionsFor(target, rest), reporter);
const failureOf = (promise) => promise.then(() => expect.unreachable()).catch((error) => error);

test.for([
  [{}, {}, 'amd64', 8, 2],
  [{ threadsPerCore: 1 }, {}, 'amd64', 4, 1],
  [{ machineType: 't2d-standard-8' }, {}, 'amd64', 8, 1],
  [{ machineType: 'c4a-standard-8' }, { architecture: 'ARM64' }, 'arm64', 8, 1],
])('inspecting %j describes the machine type and creates nothing', async ([target, reply, ...expected]) => {
  const gcloud = standInGcloud({ machineType: { guestCpus: 8, memoryMb: 32_768, ...reply } });
  const machine = await gceProvider.inspect(await optionsFor({ ...GCE, ...target }), recordingReporter());
  expect([machine.architecture, machine.cpus.length, threadsPerCore(machine)]).toEqual(expected);
  expect(gcloud.read().calls.map((call) => call[1])).toEqual(['list', 'machine-types']);
});

test('a labelled VM with a lifetime is created, entered with its own keys, and deleted', async (context) => {
  const gcloud = standInGcloud({}, await startSshd(context));
  const acquired = await acquire({ ...GCE, spot: true, threadsPerCore: 1, maxLifetime: '1h30m' });
  const [address] = vi.mocked(acquireOverSsh).mock.calls[0];
  const host = await SshHost.connect(address);
  expect((await host.run(['echo', 'in']).finally(() => host.close())).stdout).toBe('in');
  expect(gcloud.read().calls.find((call) => call[2] === 'create')).toEqual(
    expect.arrayContaining([
      'lab',
      'europe-west4-a',
      '--max-run-duration=5400s',
      '--instance-termination-action=DELETE',
      '--provisioning-model=SPOT',
      '--threads-per-core=1',
      '--no-service-account',
      expect.stringMatching(/^--labels=nodebench-owner=[a-z0-9-]{1,63}$/),
    ]),
  );
  expect(journal()).toHaveLength(2);

  await acquired.release();
  expect(gcloud.read().vms).toEqual({});
  expect(journal()).toEqual([]);
  expect(existsSync(/IdentityFile="(.*)\/login"/.exec(address.options.join(' '))[1])).toBe(false);
});

test('a VM that shows another host key than the vendor reports is never used, and is deleted', async (context) => {
  const hostKey = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIPE6nBEAb/EujHdrjcsohWbHGHe29pV0NrwRvJ4D72Wb';
  const sshd = await startSshd(context);
  const gcloud = standInGcloud({ hostKey }, sshd);
  const controller = new AbortController();
  const attempts = () => gcloud.read().calls.filter((call) => call[2] === 'get-guest-attributes').length;
  const failure = failureOf(acquire(GCE, {}, recordingReporter(controller.signal)));
  await expect.poll(attempts, { timeout: 60_000 }).toBe(2);
  controller.abort(new Error('Interrupted.'));
  expect((await failure).message).toBe('Interrupted.');
  expect([sshd.logins(), gcloud.read().vms, journal()]).toEqual([0, {}, []]);
});

test('a VM that never becomes usable is deleted, and the message says how far it got', async () => {
  const refusals = {
    'get-guest-attributes': "The resource 'hostkeys/' of type 'Guest Attribute' was not found.",
  };
  const gcloud = standInGcloud({ refusals });
  const error = await failureOf(acquire(GCE, { timeouts: { node: '200ms' } }));
  expect(error.message).toBe('The VM at 127.0.0.1 was not usable after 1s: it published no SSH host key');
  expect([gcloud.read().vms, journal()]).toEqual([{}, []]);
});

test('a VM that cannot run the node is deleted', async () => {
  const gcloud = standInGcloud();
  vi.mocked(acquireOverSsh).mockRejectedValue(new Error('sudo there needs a password.'));
  await expect(acquire()).rejects.toThrow('sudo there needs a password.');
  expect([gcloud.read().vms, journal()]).toEqual([{}, []]);
});

test.for([
  [
    'describe',
    'You do not currently have an active account selected.\nPlease run:\n',
    'no working credentials',
  ],
  ['create', "Quota 'N2_CPUS' exceeded.  Limit: 8.0 in region europe-west4.", "exceed the project's quota"],
  ['create', 'code: ZONE_RESOURCE_POOL_EXHAUSTED', 'no such machine free'],
  ['create', "Required 'compute.instances.create' permission for 'projects/lab'", 'may not do that'],
])('a refusal to %s with "%s" gets one message and leaves nothing', async ([verb, refusal, cause]) => {
  const gcloud = standInGcloud({ refusals: { [verb]: refusal } });
  const reporter = recordingReporter();
  const error = await failureOf(acquire(GCE, {}, reporter));
  expect(error.message.split('\n')).toEqual([
    expect.stringContaining(cause),
    expect.stringContaining(refusal.split('\n')[0]),
  ]);
  expect([reporter.warnings, gcloud.read().vms, journal()]).toEqual([[], {}, []]);
});

test('a failed delete is loud even after an interruption, stays in the journal, and prints a command that works', async () => {
  const gcloud = standInGcloud({ refusals: { delete: 'Internal error. Please try again.' } });
  const controller = new AbortController();
  const reporter = recordingReporter(controller.signal);
  const acquired = await acquire(GCE, {}, reporter);
  controller.abort();
  const error = await failureOf(acquired.release());
  expect(error.message).toMatch(/^VM nodebench-\w+ in GCE project lab, zone europe-west4-a was NOT DELETED/);
  expect(reporter.warnings).toEqual([{ code: 'vm-not-deleted', message: `${error.message}\n${error.hint}` }]);
  expect(journal()).toHaveLength(1);

  gcloud.change({ refusals: {} });
  await execa('sh', ['-c', error.hint.split('\n').at(-1)]);
  expect(gcloud.read().vms).toEqual({});
});

test('a VM of another architecture installs a compiler, and a burstable one is warned of', async () => {
  const architecture = process.arch === 'x64' ? 'ARM64' : 'X86_64';
  const gcloud = standInGcloud({
    machineType: { guestCpus: 2, memoryMb: 4096, architecture, isSharedCpu: true },
  });
  const reporter = recordingReporter();
  await (await acquire(GCE, {}, reporter)).release();
  expect(gcloud.read().bootScript).toContain('gcc libc6-dev');
  expect(reporter.warnings.map(({ code }) => code)).toEqual(['burstable-machine']);
});

test('a missing zone, impossible threads and a missing CLI are each named', async () => {
  standInGcloud({ config: { core: { project: 'lab' } } });
  await expect(acquire()).rejects.toThrow('The gce provider needs a zone.');
  const threads = { ...GCE, zone: 'z', machineType: 't2d-standard-8', threadsPerCore: 2 };
  await expect(acquire(threads)).rejects.toThrow('t2d-standard-8 has one thread per core.');
  vi.stubEnv('PATH', folderWith());
  await expect(acquire()).rejects.toThrow('gcloud is not installed.');
});

test.for([
  [{ ...GCE, zone: '--impersonate-service-account=x' }, 'Write a name like us-central1-a.'],
  [{ ...GCE, maxLifetime: '5m' }, 'Allow at least 10m.'],
  [{ ...GCE, image: 'debian-13' }, 'Write projects/PROJECT/global/images/NAME'],
  [{ provider: 'ec2', machineType: 'file:///etc/passwd' }, 'Write a name like m6i.2xlarge.'],
  [{ provider: 'ec2', sshFrom: '203.0.113.7' }, 'Write an IPv4 range'],
])('the target %j is refused', async ([target, hint]) => {
  expect((await failureOf(optionsFor(target))).hint).toContain(hint);
});
