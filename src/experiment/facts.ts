import { parseCpuList } from '../base/cpuset.js';
import { shortDigest } from '../base/digest.js';
import { respell } from '../base/quantity.js';
import { flatten, isRecord, mapValues } from '../base/record.js';
import type { Resource } from './pod-resources.js';
import type { StoredExperiment, StoredPod } from './stored.js';

// An experiment as flat facts, by which any two variants or runs are told apart. What is not listed as left out counts.

export const THREAD_VARIABLES = ['OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'OPENBLAS_NUM_THREADS', 'GOMAXPROCS'];

export type Facts = Map<string, string>;
type StoredCase = StoredExperiment['cases'][number];

/** Left out: the kubelet's build and configuration, which a run records as they really were. */
export function nodeFacts({ variants }: StoredExperiment, variant: string): Facts {
  const { kubelet, addons, name, ...rest } = variants.find((each) => each.name === variant)?.node ?? {};
  const { args, env } = isRecord(kubelet) ? kubelet : {};
  const addonFacts = ((addons ?? []) as Record<string, string>[]).map(
    (addon) => [`add-on ${addon.name}`, `${addon.version} (${shortDigest(addon.digest ?? '')})`] as const,
  );
  return new Map([
    ...flatten({ node: name, kubeletArgs: orNone(args), kubeletEnv: env, ...rest }),
    ...addonFacts,
  ]);
}

/** Left out: the expected placement, which follows from the node under test, and where the images' files lie. */
export function caseFacts(
  experiment: StoredExperiment,
  { driver, plans }: StoredCase,
  variant: string,
): Facts {
  const { objects = [], pods = [] } = plans[variant] ?? {};
  const sharedCpus = parseCpuList(experiment.variants.find(({ name }) => name === variant)?.sharedPool ?? '');
  const exclusiveCpus = pods
    .flatMap(({ probed }) => Object.values(probed))
    .reduce((all, each) => all + each.exclusiveCpus, 0);
  const objectFacts = objects.flatMap(({ kind, metadata, data, binaryData, stringData }) => [
    ...flatten(
      { ...(data as object), ...(binaryData as object), ...(stringData as object) },
      `${String(kind)} ${ownName(metadata)} `,
    ),
  ]);
  return new Map([
    ...flatten(driver, 'driver.'),
    ...objectFacts,
    ...pods.flatMap((pod) => [...podFacts(experiment, pod, (sharedCpus?.length ?? 0) - exclusiveCpus)]),
  ]);
}

function podFacts({ images }: StoredExperiment, pod: StoredPod, sharedCpus: number): Facts {
  const { name, role, probed, program } = pod;
  const { containers, initContainers, ...spec } = byName(pod.spec) as Record<string, Record<string, object>>;
  const subject = role === 'measured' ? '' : `${role} `;
  const containerFacts = Object.entries({ ...initContainers, ...containers }).flatMap(
    ([container, fields]) => {
      const { image = '', env = {}, ...rest } = fields as { image?: string; env?: Record<string, unknown> };
      const isProgram = container === (program?.container ?? container);
      const ownEnv = Object.entries(env).filter(
        ([variable, value]) =>
          !isProgram || !THREAD_VARIABLES.includes(variable) || value !== `${program?.threads}`,
      );
      const facts = {
        ...rest,
        image: shortDigest(images[image]?.digest ?? image),
        env: Object.fromEntries(ownEnv),
      };
      return [...flatten(facts, isProgram ? subject : `${subject}container ${container} `)];
    },
  );
  // A pool that sizes itself takes a thread for each CPU that it sees.
  const visibleCpus = probed[program?.container ?? '']?.exclusiveCpus || sharedCpus;
  const threads =
    program?.threads === 'auto'
      ? `auto, on ${visibleCpus} CPU${visibleCpus === 1 ? '' : 's'}`
      : program?.threads;
  return new Map([
    ...flatten({ workload: subject ? name : undefined, threads }, subject),
    ...[...containerFacts, ...flatten(spec, `${subject}pod.`)].map(withPlainQuantity),
  ]);
}

function withPlainQuantity([key, value]: [string, string]): [string, string] {
  const resource = /\bresources\.(?:requests|limits)\.(cpu|memory)$/.exec(key)?.[1] as Resource | undefined;
  return [key, resource ? respell(resource, value) : value];
}

/** Lists of named things become maps, so that a difference names the variable, volume or container. */
function byName(value: unknown): unknown {
  if (isRecord(value)) return mapValues(value, byName);
  const isNamed = (item: unknown): item is Record<string, unknown> =>
    isRecord(item) && typeof item.name === 'string';
  if (!Array.isArray(value) || value.length === 0 || !value.every(isNamed)) return value;
  if (new Set(value.map(({ name }) => name)).size < value.length) return value;
  return Object.fromEntries(
    value.map(({ name, ...rest }) => [String(name), 'value' in rest ? rest.value : byName(rest)]),
  );
}

function ownName(metadata: unknown): string {
  return String(isRecord(metadata) && metadata.name).replace(/^nodebench-[\da-f]+-/, '');
}

function orNone(list: unknown): unknown {
  return Array.isArray(list) && list.length > 0 ? list : undefined;
}

export interface FactChange {
  key: string;
  before: string;
  after: string;
}

export function changedFacts(before: Facts, after: Facts): FactChange[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((key) => ({ key, before: before.get(key) ?? 'unset', after: after.get(key) ?? 'unset' }))
    .filter((change) => change.before !== change.after);
}
