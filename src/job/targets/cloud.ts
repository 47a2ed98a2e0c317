import { z } from 'zod';
import { EXPERIMENTAL } from './experimental.js';
import { parseDurationMs } from '../../base/duration.js';
import { durationValue, textValue } from '../values.js';

const MIN_LIFETIME_MS = 10 * 60_000;
const MACHINE_TYPE = 'x86 or Arm. Burstable and shared-core types get a warning.';

// A value that starts with a dash, or holds a comma or file://, would mean something else to the vendor's CLI.
const named = (example: string): z.ZodType<string, string | number | boolean> =>
  textValue.refine(
    (text) => /^\w[\w.:/@+-]*$/.test(text) && !text.includes('://'),
    `Write a name like ${example}.`,
  );

const vmFields = {
  spot: z.boolean().default(false).describe('Cheaper, but the vendor may end it at any time.'),
  threadsPerCore: z
    .literal([1, 2])
    .optional()
    .describe("1 turns SMT off, except on bare metal. Default: the machine type's."),
  diskGb: z.int().min(10).max(16_384).default(50).describe('The boot disk.'),
  maxLifetime: durationValue
    .refine((text) => (parseDurationMs(text) ?? Infinity) >= MIN_LIFETIME_MS, 'Allow at least 10m.')
    .default('6h')
    .describe('The VM deletes itself after this long, even if nodebench is killed. At least 10m.'),
};

const gceTarget = z.strictObject({
  provider: z.literal('gce').describe(EXPERIMENTAL),
  project: named('my-project').optional().describe("Default: gcloud's."),
  zone: named('us-central1-a').optional().describe("Default: gcloud's."),
  machineType: named('n2-standard-8').default('n2-standard-8').describe(MACHINE_TYPE),
  image: z
    .string()
    .regex(
      /^projects\/[\w.:-]+\/global\/images\/(family\/)?[\w-]+$/,
      'Write projects/PROJECT/global/images/NAME, or projects/PROJECT/global/images/family/FAMILY.',
    )
    .optional()
    .describe(
      "projects/P/global/images/[family/]NAME, with Google's guest environment. Default: Ubuntu 24.04.",
    ),
  subnet: named('my-subnet').optional().describe("Default: the default network's."),
  ...vmFields,
});

const ec2Target = z.strictObject({
  provider: z.literal('ec2').describe(EXPERIMENTAL),
  profile: z.string().min(1).optional().describe("Default: the aws CLI's."),
  region: named('us-east-1').optional().describe("Default: the zone's, else the aws CLI's."),
  zone: named('us-east-1a').optional().describe('Default: any in the region.'),
  machineType: named('m6i.2xlarge').default('m6i.2xlarge').describe(MACHINE_TYPE),
  image: z
    .string()
    .regex(/^(ami-[0-9a-f]+|\/[\w./-]+)$/, 'Write an AMI ID, or the path of an SSM parameter that holds one.')
    .optional()
    .describe('An AMI ID or SSM parameter path, with cloud-init and systemd. Default: Ubuntu 24.04.'),
  subnet: named('subnet-0123abcd').optional().describe("Default: the default VPC's."),
  sshFrom: z
    .cidrv4('Write an IPv4 range like 203.0.113.7/32.')
    .default('0.0.0.0/0')
    .describe('The addresses that may reach port 22.'),
  ...vmFields,
});

export const cloudTargets = [gceTarget, ec2Target] as const;

export type GceTarget = z.infer<typeof gceTarget>;
export type Ec2Target = z.infer<typeof ec2Target>;
export type CloudTarget = GceTarget | Ec2Target;
