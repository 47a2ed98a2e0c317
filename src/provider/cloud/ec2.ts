import { stringify } from 'yaml';
import { z } from 'zod';
import { NodebenchError } from '../../base/errors.js';
import { MEBIBYTE } from '../../base/quantity.js';
import type { Architecture } from '../../cluster/binaries/binary.js';
import type { Ec2Target } from '../../job/targets/cloud.js';
import { OWNER_LABEL, VM_USER, type MachineType, type Vm, type VmOrder } from './cloud.js';
import { awsAt, ec2Account, locateEc2, waitForInstances } from './ec2-account.js';
import type { KeyPair } from './keys.js';
import { cloudProvider } from './life-cycle.js';
import { retryWhile, type VendorCli } from './vendor-cli.js';

const GROUP_TOO_NEW = /InvalidGroup\.NotFound/;

const instanceTypeSchema = z.object({
  ProcessorInfo: z.object({ SupportedArchitectures: z.array(z.string()) }),
  VCpuInfo: z.object({ DefaultVCpus: z.number(), DefaultThreadsPerCore: z.number().default(1) }),
  MemoryInfo: z.object({ SizeInMiB: z.number() }),
  BurstablePerformanceSupported: z.boolean().default(false),
});
const imageSchema = z.object({ ImageId: z.string(), RootDeviceName: z.string() });

export const ec2Provider = cloudProvider('ec2', async (options, signal) => {
  const target = options.target as Ec2Target;
  const place = await locateEc2(target, signal);
  return {
    ...ec2Account(place),
    target,
    unreachableHint:
      'The subnet needs a route to the internet, `target.sshFrom` must cover your address, and the image needs cloud-init.',
    describe: (abort) => describe(awsAt(place), target, abort),
    create: (order, abort) => create(awsAt(place), target, order, abort),
  };
});

async function describe(
  aws: VendorCli,
  { machineType }: Ec2Target,
  signal: AbortSignal,
): Promise<MachineType> {
  const { ProcessorInfo, VCpuInfo, MemoryInfo, BurstablePerformanceSupported } = await aws.json(
    instanceTypeSchema,
    ['ec2', 'describe-instance-types', '--instance-types', machineType, '--query', 'InstanceTypes[0]'],
    signal,
  );
  return {
    architecture: ProcessorInfo.SupportedArchitectures.includes('arm64') ? 'arm64' : 'amd64',
    cores: VCpuInfo.DefaultVCpus / VCpuInfo.DefaultThreadsPerCore,
    threadsPerCore: VCpuInfo.DefaultThreadsPerCore,
    memoryBytes: MemoryInfo.SizeInMiB * MEBIBYTE,
    burstable: BurstablePerformanceSupported,
  };
}

// The calls that create something are not abortable: one that is cut off may still take effect, after we have looked.
async function create(aws: VendorCli, target: Ec2Target, order: VmOrder, signal: AbortSignal): Promise<Vm> {
  const { keys, machineType } = order;
  const image = await findImage(aws, target, machineType.architecture, signal);
  const [login, host] = await Promise.all([keys.generate('login'), keys.generate('host')]);
  const userData = await keys.write('user-data', cloudConfig(order, login, host));
  const group = await createSshGroup(aws, target, order, signal);
  signal.throwIfAborted();

  const network = {
    DeviceIndex: 0,
    AssociatePublicIpAddress: true,
    Groups: [group],
    SubnetId: target.subnet,
  };
  const disk = { VolumeSize: target.diskGb, VolumeType: 'gp3', DeleteOnTermination: true };
  const changesThreads = (target.threadsPerCore ?? Infinity) < machineType.threadsPerCore;
  const launch = [
    ['ec2', 'run-instances', '--image-id', image.ImageId, '--instance-type', target.machineType],
    ['--client-token', order.name, '--user-data', `file://${userData}`],
    ['--instance-initiated-shutdown-behavior', 'terminate', '--metadata-options', 'HttpTokens=required'],
    ['--network-interfaces', JSON.stringify([network])],
    ['--block-device-mappings', JSON.stringify([{ DeviceName: image.RootDeviceName, Ebs: disk }])],
    tagFlags(order, 'instance', 'volume'),
    target.zone ? ['--placement', `AvailabilityZone=${target.zone}`] : [],
    target.spot ? ['--instance-market-options', 'MarketType=spot'] : [],
    changesThreads ? ['--cpu-options', `CoreCount=${machineType.cores},ThreadsPerCore=1`] : [],
    ['--query', 'Instances[0].InstanceId'],
  ].flat();
  const id = await retryWhile(GROUP_TOO_NEW, () => aws.json(z.string(), launch));
  await waitForInstances(aws, 'running', [id], signal);
  const query = ['--query', 'Reservations[0].Instances[0].PublicIpAddress'];
  const address = await aws.json(
    z.ipv4(),
    ['ec2', 'describe-instances', '--instance-ids', id, ...query],
    signal,
  );
  return { address, hostKeys: () => Promise.resolve([host.publicKey]) };
}

async function findImage(
  aws: VendorCli,
  { image }: Ec2Target,
  architecture: Architecture,
  signal: AbortSignal,
): Promise<z.infer<typeof imageSchema>> {
  const wanted =
    image ?? `/aws/service/canonical/ubuntu/server/24.04/stable/current/${architecture}/hvm/ebs-gp3/ami-id`;
  const id = wanted.startsWith('/')
    ? await aws.json(
        z.string(),
        ['ssm', 'get-parameter', '--name', wanted, '--query', 'Parameter.Value'],
        signal,
      )
    : wanted;
  const describeImage = ['ec2', 'describe-images', '--image-ids', id, '--query', 'Images[0]'];
  const found = await aws.json(imageSchema.nullable(), describeImage, signal);
  if (found) return found;
  throw new NodebenchError('input', `The region has no image ${id}.`, { hint: 'Check `target.image`.' });
}

async function createSshGroup(
  aws: VendorCli,
  { subnet, sshFrom }: Ec2Target,
  order: VmOrder,
  signal: AbortSignal,
): Promise<string> {
  const findVpc = ['ec2', 'describe-subnets', '--query', 'Subnets[0].VpcId', '--subnet-ids'];
  const vpc = subnet && (await aws.json(z.string(), [...findVpc, subnet], signal));
  const createGroup = [
    ['ec2', 'create-security-group', '--group-name', order.name, '--description', 'SSH for nodebench'],
    vpc ? ['--vpc-id', vpc] : [],
    tagFlags(order, 'security-group'),
    ['--query', 'GroupId'],
  ].flat();
  const group = await aws.json(z.string(), createGroup);
  const rule = ['--group-id', group, '--protocol', 'tcp', '--port', '22', '--cidr', sshFrom];
  await retryWhile(GROUP_TOO_NEW, () =>
    aws.text(['ec2', 'authorize-security-group-ingress', ...rule], signal),
  );
  return group;
}

function tagFlags({ name, owner }: VmOrder, ...resourceTypes: string[]): string[] {
  const Tags = [
    { Key: 'Name', Value: name },
    { Key: OWNER_LABEL, Value: owner },
  ];
  return [
    '--tag-specifications',
    JSON.stringify(resourceTypes.map((ResourceType) => ({ ResourceType, Tags }))),
  ];
}

/** EC2 reports a host key only on a console that lags by minutes, so the VM is given one. */
function cloudConfig({ lifetimeSeconds, bootScript }: VmOrder, login: KeyPair, host: KeyPair): string {
  const config = {
    // EC2 has no lifetime of its own. This runs early in every boot, where waiting for systemd would deadlock.
    bootcmd: [['systemd-run', '--no-block', `--on-boot=${lifetimeSeconds}s`, 'systemctl', 'poweroff']],
    ssh_keys: { ed25519_private: host.privateKey, ed25519_public: host.publicKey },
    users: [
      {
        name: VM_USER,
        shell: '/bin/sh',
        sudo: 'ALL=(ALL) NOPASSWD:ALL',
        ssh_authorized_keys: [login.publicKey],
      },
    ],
    runcmd: [['sh', '-c', bootScript]],
  };
  return `#cloud-config\n${stringify(config, { version: '1.1', lineWidth: 0 })}`;
}
