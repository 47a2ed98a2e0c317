import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Fleet } from '../job/fleet.js';
import type { Job, JobOverrides } from '../job/load.js';

const PROVIDER_NAMES = ['local', 'ssh', 'gce', 'ec2', 'kind', 'kubeconfig', 'process', 'auto'];

export interface JobFlags {
  provider?: string;
  target?: string;
  rounds?: number;
  seed?: number;
  variant?: string[];
}

export function providerOption(): Option {
  return new Option('--provider <name>', "where the node runs, instead of the job's target").choices(
    PROVIDER_NAMES,
  );
}

export function targetOption(): Option {
  return new Option('--target <name>', "only this one of the job's targets").conflicts('provider');
}

export function addJobOptions(command: Command): Command {
  return command
    .argument('<job>', 'a job file, or the name of a built-in job')
    .addOption(providerOption())
    .addOption(targetOption())
    .option('--rounds <n>', 'how many times each variant runs', wholeNumber(1, 1000))
    .option('--seed <n>', 'decides the order of trials', wholeNumber(0, 2 ** 31 - 1))
    .option(
      '--variant <name[:key=value,...]>',
      "replaces the job's variants; repeat it, baseline first. Keys: kubernetes, kubeletBinary, kubelet.FIELD",
      (text, earlier: string[] | undefined) => [...(earlier ?? []), text],
    );
}

export async function loadJobWithFlags(job: string, flags: JobFlags): Promise<Job> {
  return (await import('../job/load.js')).loadJob(job, await overridesFrom(flags));
}

/** For the commands that can work on all of a job's targets. */
export async function loadJobOrFleetWithFlags(job: string, flags: JobFlags): Promise<Job | Fleet> {
  return (await import('../job/load.js')).loadJobOrFleet(job, await overridesFrom(flags));
}

async function overridesFrom({ provider, target, rounds, seed, variant }: JobFlags): Promise<JobOverrides> {
  const { parseVariantFlag } = await import('../job/variant-flag.js');
  return { provider, target, rounds, seed, variants: variant?.map(parseVariantFlag) };
}

/** The arguments that give the same job again, without its seed. */
export function jobArguments(job: string, { provider, target, rounds, variant = [] }: JobFlags): string[] {
  return [
    job,
    ...(provider ? ['--provider', provider] : []),
    ...(target ? ['--target', target] : []),
    ...(rounds ? ['--rounds', `${rounds}`] : []),
    ...variant.flatMap((text) => ['--variant', text]),
  ];
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}
