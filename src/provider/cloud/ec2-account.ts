import { z } from 'zod';
import { NodebenchError } from '../../base/errors.js';
import type { Ec2Target } from '../../job/targets/cloud.js';
import { OWNER_LABEL, VM_PREFIX, type CloudAccount, type CloudPlace } from './cloud.js';
import { retryWhile, unlessRefused, VendorCli, type VendorTool } from './vendor-cli.js';

export type Ec2Place = Extract<CloudPlace, { provider: 'ec2' }>;

const AWS: VendorTool = {
  program: 'aws',
  installHint: 'The ec2 provider needs the AWS CLI: https://aws.amazon.com/cli/',
  env: { AWS_PAGER: '', AWS_CLI_AUTO_PROMPT: 'off', AWS_DEFAULT_OUTPUT: 'json' },
  refusals: [
    {
      pattern:
        /Unable to locate credentials|AuthFailure|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|RequestExpired|\b(SSO|sso)\b|config profile/,
      cause: 'aws has no working credentials.',
      hint: 'Run `aws configure` or `aws sso login`, or name a profile in `target.profile`.',
    },
    {
      pattern: /\((?!Request)\w*LimitExceeded\)|MaxSpotInstanceCountExceeded/,
      cause: "The VM would exceed the account's quota.",
      hint: 'Choose a smaller `target.machineType` or another region, or ask AWS for more quota.',
    },
    {
      pattern: /Insufficient\w*Capacity|\(Unsupported\)/,
      cause: 'The zone has no such machine free.',
      hint: 'Choose another `target.zone` or `target.machineType`, or try later.',
    },
    {
      pattern: /UnauthorizedOperation|AccessDenied/,
      cause: 'These credentials may not do that.',
      hint: 'docs/reference/cloud.md lists the permissions that nodebench needs.',
    },
    {
      pattern: /VPCIdNotSpecified/,
      cause: 'The region has no default VPC.',
      hint: 'Name a public subnet in `target.subnet`.',
      code: 'input',
    },
    {
      pattern: /\((Invalid(InstanceType|AMIID|SubnetID|Parameter)[\w.]*|ParameterNotFound)\)/,
      cause: "AWS does not accept the job's target.",
      hint: 'Check its region, zone, machineType, image and subnet.',
      code: 'input',
    },
    {
      pattern: /Could not connect to the endpoint|Connect timeout/,
      cause: 'AWS cannot be reached.',
      hint: 'Check the network and `target.region`.',
    },
  ],
};

const NOT_ENDED = 'Name=instance-state-name,Values=pending,running,stopping,stopped,shutting-down';
const INSTANCE_IDS = 'Reservations[].Instances[].InstanceId';
const idsSchema = z.array(z.string());
const tagsSchema = z.array(z.array(z.object({ Key: z.string(), Value: z.string() })));

export async function locateEc2(target: Ec2Target, signal: AbortSignal): Promise<Ec2Place> {
  const { AWS_ACCESS_KEY_ID, AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  // Keys in the environment beat AWS_PROFILE, but would lose to --profile.
  const profile = target.profile ?? ((!AWS_ACCESS_KEY_ID && AWS_PROFILE) || undefined);
  const region =
    target.region ??
    /^[a-z]+(-[a-z]+)+-\d+/.exec(target.zone ?? '')?.[0] ??
    // An unset value makes `configure get` fail without a word.
    (AWS_REGION ||
      AWS_DEFAULT_REGION ||
      (await unlessRefused(/^$/, awsAt({ profile }).text(['configure', 'get', 'region'], signal))));
  if (!region) {
    throw new NodebenchError('input', 'The ec2 provider needs a region.', {
      hint: 'Set `target.region` in the job, or run `aws configure`.',
    });
  }
  return {
    provider: 'ec2',
    account: await currentAccount(awsAt({ region, profile }), signal),
    region,
    profile,
  };
}

export function awsAt({ region, profile }: Partial<Ec2Place>): VendorCli {
  return new VendorCli(AWS, [
    ...(region ? ['--region', region] : []),
    ...(profile ? ['--profile', profile] : []),
  ]);
}

/** Waits for instances to reach a state. One wait lasts ten minutes, and bare metal can take longer. */
export async function waitForInstances(
  aws: VendorCli,
  state: 'running' | 'terminated',
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const wait = (): Promise<string> =>
    aws.text(['ec2', 'wait', `instance-${state}`, '--instance-ids', ...ids], signal);
  if ((await unlessRefused(/Max attempts exceeded/, wait())) === undefined) await wait();
}

export function ec2Account(place: Ec2Place): CloudAccount {
  const aws = awsAt(place);
  const instances = (filter: string, query: string): string[] => [
    'ec2',
    'describe-instances',
    '--filters',
    filter,
    NOT_ENDED,
    '--query',
    query,
  ];
  const groups = (filter: string, query: string): string[] => [
    'ec2',
    'describe-security-groups',
    '--filters',
    filter,
    '--query',
    query,
  ];
  const named = (name: string): string => `Name=tag:Name,Values=${name}`;

  async function removeOnce(name: string): Promise<void> {
    const ids = await aws.json(idsSchema, instances(named(name), INSTANCE_IDS));
    if (ids.length > 0) {
      await aws.text(['ec2', 'terminate-instances', '--instance-ids', ...ids]);
      await waitForInstances(aws, 'terminated', ids);
    }
    for (const id of await aws.json(idsSchema, groups(named(name), 'SecurityGroups[].GroupId'))) {
      await unlessRefused(
        /InvalidGroup\.NotFound/,
        aws.text(['ec2', 'delete-security-group', '--group-id', id]),
      );
    }
  }

  return {
    place,
    where: `AWS account ${place.account}, region ${place.region}`,
    async list(signal) {
      const labelled = `Name=tag-key,Values=${OWNER_LABEL}`;
      // A VM that ended by itself leaves its security group.
      const tagged = await Promise.all([
        aws.json(tagsSchema, instances(labelled, 'Reservations[].Instances[].[Tags][]'), signal),
        aws.json(tagsSchema, groups(labelled, 'SecurityGroups[].Tags'), signal),
      ]);
      const vms = tagged.flat().map((tags) => {
        const tag = (key: string): string => tags.find(({ Key }) => Key === key)?.Value ?? '';
        return [tag('Name'), tag(OWNER_LABEL)] as const;
      });
      return [...new Map(vms)]
        .map(([name, owner]) => ({ name, owner }))
        .filter(({ name }) => new RegExp(`^${VM_PREFIX}\\w+$`).test(name));
    },
    async remove(name) {
      // In another account the VM would look as if it were gone.
      const account = await currentAccount(aws);
      if (account !== place.account) throw new Error(`The current credentials are for account ${account}.`);
      // A group is in use until its VM has ended, also one too new to be listed yet.
      await retryWhile(/DependencyViolation|InvalidInstanceID\.NotFound/, () => removeOnce(name));
    },
    removalCommand: (name) =>
      `${aws.spell(['ec2', 'terminate-instances'])} --instance-ids $(${aws.spell([...instances(named(name), INSTANCE_IDS), '--output', 'text'])})`,
  };
}

function currentAccount(aws: VendorCli, signal?: AbortSignal): Promise<string> {
  return aws.json(z.string(), ['sts', 'get-caller-identity', '--query', 'Account'], signal);
}
