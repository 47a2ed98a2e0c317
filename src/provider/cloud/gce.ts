import { z } from 'zod';
import { MEBIBYTE } from '../../base/quantity.js';
import type { GceTarget } from '../../job/targets/cloud.js';
import { OWNER_LABEL, VM_USER, type MachineType, type Vm, type VmOrder } from './cloud.js';
import { gceAccount, gcloudAt, locateGce, type GcePlace } from './gce-account.js';
import { cloudProvider } from './life-cycle.js';
import { unlessRefused } from './vendor-cli.js';

// The API counts virtual CPUs only. On these x86 series, as on Arm, each is a whole core.
const WITHOUT_SMT = /^(t2d|h3|h4d)-/;

const machineTypeSchema = z.object({
  guestCpus: z.number(),
  memoryMb: z.number(),
  architecture: z.string().optional(),
  isSharedCpu: z.boolean().default(false),
});
const interfaceSchema = z.object({ accessConfigs: z.tuple([z.object({ natIP: z.ipv4() })]) });
const createdSchema = z.tuple([z.object({ networkInterfaces: z.tuple([interfaceSchema]) })]);
const attributesSchema = z.array(z.object({ key: z.string(), value: z.string() })).nullable();

export const gceProvider = cloudProvider('gce', async (options, signal) => {
  const target = options.target as GceTarget;
  const place = await locateGce(target, signal);
  return {
    ...gceAccount(place),
    target,
    unreachableHint:
      "The network's firewall must let you reach port 22, and the image needs Google's guest environment.",
    describe: (abort) => describe(place, target, abort),
    create: (order) => create(place, target, order),
  };
});

async function describe(
  place: GcePlace,
  { machineType }: GceTarget,
  signal: AbortSignal,
): Promise<MachineType> {
  const { guestCpus, memoryMb, architecture, isSharedCpu } = await gcloudAt(place).json(
    machineTypeSchema,
    ['compute', 'machine-types', 'describe', machineType, '--zone', place.zone, '--format=json'],
    signal,
  );
  const isArm = architecture === 'ARM64';
  const threadsPerCore = isArm || WITHOUT_SMT.test(machineType) || guestCpus === 1 ? 1 : 2;
  return {
    architecture: isArm ? 'arm64' : 'amd64',
    cores: guestCpus / threadsPerCore,
    threadsPerCore,
    memoryBytes: memoryMb * MEBIBYTE,
    burstable: isSharedCpu,
  };
}

async function create(place: GcePlace, target: GceTarget, order: VmOrder): Promise<Vm> {
  const { name, keys, machineType } = order;
  const image = `projects/ubuntu-os-cloud/global/images/family/ubuntu-2404-lts-${machineType.architecture}`;
  const metadata = [
    `ssh-keys=${VM_USER}:${(await keys.generate('login')).publicKey} ${VM_USER}`,
    'block-project-ssh-keys=TRUE',
    'enable-oslogin=FALSE',
    'enable-guest-attributes=TRUE',
  ];
  const changesThreads = (target.threadsPerCore ?? Infinity) < machineType.threadsPerCore;
  // A live migration would change the hardware mid-run. Only E2 cannot opt out.
  const mayMigrate = target.machineType.startsWith('e2-') && !target.spot;
  const launch = [
    ['compute', 'instances', 'create', name, '--zone', place.zone, '--format=json'],
    `--machine-type=${target.machineType}`,
    `--image=${target.image ?? image}`,
    `--boot-disk-size=${target.diskGb}GB`,
    `--labels=${OWNER_LABEL}=${order.owner}`,
    `--metadata=${metadata.join(',')}`,
    `--metadata-from-file=startup-script=${await keys.write('boot.sh', order.bootScript)}`,
    `--max-run-duration=${order.lifetimeSeconds}s`,
    '--instance-termination-action=DELETE',
    `--provisioning-model=${target.spot ? 'SPOT' : 'STANDARD'}`,
    `--maintenance-policy=${mayMigrate ? 'MIGRATE' : 'TERMINATE'}`,
    ['--no-service-account', '--no-scopes'],
    changesThreads ? [`--threads-per-core=${target.threadsPerCore}`] : [],
    target.subnet ? [`--subnet=${target.subnet}`] : [],
  ].flat();
  // Not abortable: a request that is cut off may still create the VM, after we have looked for it.
  const [created] = await gcloudAt(place).json(createdSchema, launch);
  return {
    address: created.networkInterfaces[0].accessConfigs[0].natIP,
    hostKeys: (signal) => readHostKeys(place, name, signal),
  };
}

async function readHostKeys(place: GcePlace, name: string, signal: AbortSignal): Promise<string[]> {
  const query = ['--zone', place.zone, '--query-path=hostkeys/', '--format=json'];
  const attributes = await unlessRefused(
    /Guest Attribute' was not found|is not ready/,
    gcloudAt(place).json(
      attributesSchema,
      ['compute', 'instances', 'get-guest-attributes', name, ...query],
      signal,
    ),
  );
  // The guest writes these, and a line break in one would add a line to the known hosts.
  return (attributes ?? [])
    .map(({ key, value }) => `${key} ${value.trim()}`)
    .filter((line) => /^[\w-]+ [\w+/=]+$/.test(line));
}
