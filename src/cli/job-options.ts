import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { NodebenchError } from '../base/errors.js';
import { mergeRecords } from '../base/record.js';
import type { Job } from '../job/load.js';

const PROVIDER_NAMES = ['local', 'ssh', 'gce', 'ec2', 'kind', 'kubeconfig', 'process', 'auto'];

export interface JobFlags {
  provider?: string;
  rounds?: number;
  seed?: number;
  variant?: string[];
}

export function providerOption(): Option {
  return new Option('--provider <name>', "where the node runs, instead of the job's target").choices(
    PROVIDER_NAMES,
  );
}

export function addJobOptions(command: Command): Command {
  return command
    .argument('<job>', 'a job file, or the name of a built-in job')
    .addOption(providerOption())
    .option('--rounds <n>', 'how many times each variant runs', wholeNumber(1, 1000))
    .option('--seed <n>', 'decides the order of trials', wholeNumber(0, 2 ** 31 - 1))
    .option(
      '--variant <name[:key=value,...]>',
      "replaces the job's variants; repeat it, baseline first. Keys: kubernetes, kubeletBinary, kubelet.FIELD",
      (text, earlier: string[] = []) => [...earlier, text],
    );
}

export async function loadJobWithFlags(
  job: string,
  { provider, rounds, seed, variant }: JobFlags,
): Promise<Job> {
  const [{ loadJob }, { parse }] = await Promise.all([import('../job/load.js'), import('yaml')]);
  return loadJob(job, {
    provider,
    rounds,
    seed,
    variants: variant?.map((text) => parseVariant(text, parse)),
  });
}

/** The arguments that give the same job again, without its seed. */
export function jobArguments(job: string, { provider, rounds, variant = [] }: JobFlags): string[] {
  return [
    job,
    ...(provider ? ['--provider', provider] : []),
    ...(rounds ? ['--rounds', `${rounds}`] : []),
    ...variant.flatMap((text) => ['--variant', text]),
  ];
}

function parseVariant(text: string, parseValue: (yaml: string) => unknown): Record<string, unknown> {
  const [name = '', settings] = text.split(/:(.*)/s);
  // A comma starts a new setting only before a key, so that CPU lists keep theirs.
  const assignments = settings?.split(/,(?=[A-Za-z][\w.-]*=)/) ?? [];
  return assignments.reduce<Record<string, unknown>>(
    (variant, assignment) => {
      const [key = '', value] = assignment.split(/=(.*)/s);
      if (!value)
        throw new NodebenchError(
          'input',
          `--variant ${text}: ${JSON.stringify(assignment)} is not key=value.`,
          { hint: 'For example: --variant static:kubelet.cpuManagerPolicy=static' },
        );
      const typed =
        key === 'kubeletBinary'
          ? resolve(value)
          : /^(kubelet\.|threads$)/.test(key)
            ? parseValue(value)
            : value;
      // Keys below a kubelet field, such as memory.available, may hold dots themselves.
      const [top = '', field, ...rest] = key.split('.');
      const inner =
        field === undefined ? typed : { [field]: rest.length > 0 ? { [rest.join('.')]: typed } : typed };
      return mergeRecords(variant, { [top]: inner });
    },
    { name },
  );
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}
