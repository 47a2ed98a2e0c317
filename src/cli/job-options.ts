import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import type { Fleet } from '../job/fleet.js';
import type { Job, JobOverrides } from '../job/load.js';
import { EXPERIMENTAL_PROVIDERS } from '../job/targets/experimental.js';
import { printNote } from './output.js';

const PROVIDER_NAMES = ['local', 'ssh', 'gce', 'ec2', 'kind', 'kubeconfig', 'process', 'auto'];

export interface JobFlags {
  provider?: string;
  target?: string;
  rounds?: number;
  budget?: string;
  seed?: number;
  variant?: string[];
}

export function providerOption(): Option {
  return new Option(
    '--provider <name>',
    `where the node runs, instead of the job's target; experimental: ${EXPERIMENTAL_PROVIDERS.join(', ')}`,
  ).choices(PROVIDER_NAMES);
}

export function targetOption(): Option {
  return new Option('--target <name>', "only this one of the job's targets").conflicts('provider');
}

export function addJobOptions(command: Command): Command {
  return command
    .argument('<job>', 'a job file, the name of a built-in job, or a result set whose job to repeat')
    .addOption(providerOption())
    .addOption(targetOption())
    .option('--rounds <n>', 'how many times each variant runs', wholeNumber(1, 1000))
    .addOption(
      new Option('--budget <duration>', 'measure until all is settled, for at most this long')
        .conflicts('rounds')
        .argParser(duration),
    )
    .option('--seed <n>', 'decides the order of trials', wholeNumber(0, 2 ** 31 - 1))
    .option(
      '--variant <name[:key=value,...]>',
      "replaces the job's variants; repeat it, baseline first. Any key of a variant, such as kubernetes, kubelet.FIELD or resources.limits.cpu",
      (text, earlier: string[] | undefined) => [...(earlier ?? []), text],
    );
}

export async function loadJobWithFlags(job: string, flags: JobFlags): Promise<Job> {
  const stored = await storedJobIn(job, flags);
  if (!stored) return (await import('../job/load.js')).loadJob(job, await overridesFrom(flags));
  if (!('targets' in stored)) return stored;
  throw new NodebenchError('input', 'This works on one target at a time.', {
    hint: `Choose one with --target: ${stored.targets.map(({ name }) => name).join(', ')}.`,
  });
}

/** For the commands that can work on all of a job's targets. */
export async function loadJobOrFleetWithFlags(job: string, flags: JobFlags): Promise<Job | Fleet> {
  const stored = await storedJobIn(job, flags);
  return stored ?? (await import('../job/load.js')).loadJobOrFleet(job, await overridesFrom(flags));
}

/** A built-in job's name means that job, even beside a result set of the same name. */
export async function namesResults(job: string): Promise<boolean> {
  const { holdsFleet, holdsRun } = await import('../result/reader.js');
  const { builtInJobNames } = await import('../job/load.js');
  return (holdsRun(job) || holdsFleet(job)) && !builtInJobNames().includes(job);
}

async function storedJobIn(directory: string, flags: JobFlags): Promise<Job | Fleet | undefined> {
  if (!(await namesResults(directory))) return undefined;
  const { loadStoredJob } = await import('../run/repeat/stored-job.js');
  return loadStoredJob(directory, await overridesFrom(flags), (message) => printNote(`warning: ${message}`));
}

async function overridesFrom({ variant, ...flags }: JobFlags): Promise<JobOverrides> {
  const { parseVariantFlag } = await import('../job/variant-flag.js');
  const { provider, target, rounds, budget, seed } = flags;
  return { provider, target, rounds, budget, seed, variants: variant?.map(parseVariantFlag) };
}

/** The arguments that give the same job again, without its seed. */
export function jobArguments(
  job: string,
  { provider, target, rounds, budget, variant = [] }: JobFlags,
): string[] {
  return [
    job,
    ...(provider ? ['--provider', provider] : []),
    ...(target ? ['--target', target] : []),
    ...(rounds ? ['--rounds', `${rounds}`] : []),
    ...(budget ? ['--budget', budget] : []),
    ...variant.flatMap((text) => ['--variant', text]),
  ];
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function duration(text: string): string {
  if (parseDurationMs(text)) return text;
  throw new InvalidArgumentError('Write it like 90s or 5m.');
}
