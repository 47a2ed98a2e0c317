import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { ec2Account } from '../../../src/provider/cloud/ec2-account.js';
import { ec2Provider } from '../../../src/provider/cloud/ec2.js';
import { ownerLabel } from '../../../src/provider/owner.js';
import { acquireOverSsh } from '../../../src/provider/ssh/acquire.js';
import { folderWith } from '../../support/folder.js';
import {
  findProgram,
  isolatedAws,
  optionsFor,
  ownJournal,
  putOnPath,
  recordingReporter,
} from '../../support/clouds.js';

vi.mock('../../../src/provider/ssh/acquire.js');

const PLACE = { provider: 'ec2', account: '123456789012', region: 'us-east-1' };
// moto knows no Ubuntu parameter.
const IMAGE = '/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64';
const OUR_GROUPS = ['describe-security-groups', '--filters', 'Name=group-name,Values=nodebench-*'];

test('the real aws CLI creates, finds and deletes a VM, and leaves nothing when it is refused', async (context) => {
  const { ec2, useKeys, calls } = await isolatedAws(context);
  const journal = ownJournal();
  const reporter = recordingReporter();
  vi.mocked(acquireOverSsh).mockResolvedValue({ release: async () => {} });
  const subnet = await ec2('describe-subnets', '--query', 'Subnets[0]');
  const target = { provider: 'ec2', zone: subnet.AvailabilityZone, subnet: subnet.SubnetId, image: IMAGE };
  const job = await optionsFor({
    ...target,
    spot: true,
    threadsPerCore: 1,
    sshFrom: '203.0.113.7/32',
    maxLifetime: '1h',
  });

  useKeys(false);
  await expect(ec2Provider.acquire(job, reporter)).rejects.toThrow(/^aws has no working credentials/);
  useKeys(true);
  expect((await ec2Provider.inspect(job, reporter)).cpus).toHaveLength(4);
  expect([calls().includes('run-instances'), journal()]).toEqual([false, []]);

  const acquired = await ec2Provider.acquire(job, reporter);
  const [instance, { SecurityGroups }] = await Promise.all([
    ec2('describe-instances', '--query', 'Reservations[0].Instances[0]'),
    ec2(...OUR_GROUPS),
  ]);
  expect(instance).toMatchObject({
    InstanceType: 'm6i.2xlarge',
    InstanceLifecycle: 'spot',
    SubnetId: subnet.SubnetId,
  });
  expect(calls()).toMatch(/run-instances .*shutdown-behavior terminate .*CoreCount=4,ThreadsPerCore=1/);
  expect(SecurityGroups).toMatchObject([
    { IpPermissions: [{ FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '203.0.113.7/32' }] }] },
  ]);

  const attribute = ['--instance-id', instance.InstanceId, '--attribute', 'userData'];
  const { UserData } = await ec2('describe-instance-attribute', ...attribute);
  const config = parse(Buffer.from(UserData.Value, 'base64').toString());
  expect(config.bootcmd[0]).toContain('--on-boot=3600s');
  const [{ destination, options }] = vi.mocked(acquireOverSsh).mock.calls[0];
  expect(destination).toBe(`nodebench@${instance.PublicIpAddress}`);
  const givenKey = join(folderWith(), 'key');
  writeFileSync(givenKey, config.ssh_keys.ed25519_private, { mode: 0o600 });
  const name = SecurityGroups[0].GroupName;
  expect(readFileSync(/UserKnownHostsFile="(.*?)"/.exec(options.join(' '))[1], 'utf8').trim()).toBe(
    `${name} ${(await execa('ssh-keygen', ['-y', '-f', givenKey])).stdout.trim()}`,
  );

  const account = ec2Account(PLACE);
  expect(await account.list(reporter.signal)).toEqual([{ name, owner: await ownerLabel() }]);
  await expect(ec2Account({ ...PLACE, account: '1' }).remove(name)).rejects.toThrow(
    'are for account 123456789012',
  );
  expect((await execa('sh', ['-c', account.removalCommand(name)])).stdout).toContain(instance.InstanceId);
  await acquired.release();
  expect([await account.list(reporter.signal), journal()]).toEqual([[], []]);

  // moto has no quotas, so this one reply is a stand-in's.
  const quota =
    'An error occurred (VcpuLimitExceeded) when calling the RunInstances operation: no more vCPUs';
  const isolated = findProgram('aws');
  putOnPath({
    aws: `[ "$2" != run-instances ] || { echo '${quota}' >&2; exit 254; }\nexec '${isolated}' "$@"`,
  });
  await expect(ec2Provider.acquire(job, reporter)).rejects.toThrow(`exceed the account's quota.\n  ${quota}`);
  expect([(await ec2(...OUR_GROUPS)).SecurityGroups, journal()]).toEqual([[], []]);

  putOnPath({ aws: `exec '${isolated}' "$@"` });
  await (await ec2Provider.acquire(job, reporter)).release();
  const states = await ec2('describe-instances', '--query', 'Reservations[].Instances[].State.Name');
  expect(states).toEqual(['terminated', 'terminated']);
}, 300_000);
