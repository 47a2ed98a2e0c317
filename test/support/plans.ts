import { stringify } from 'yaml';
import { podRequestOf } from '../../src/experiment/pod-resources.js';
import { parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { makePlan } from '../../src/plan/plan.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { NONE, STATIC } from './node.js';

const KUBELET_PROVIDER = {
  name: 'local',
  capabilities: { kubernetes: true, configuresKubelet: true, ownsNode: true },
};

/** A machine whose neighbouring CPU numbers are threads of one core, with a NUMA node and an L3 per socket. */
export function machineWith({ cpus = 4, threads = 1, sockets = 1, ...rest } = {}) {
  const socketOf = (id) => Math.floor(id / (cpus / sockets));
  return {
    architecture: 'amd64',
    cpuModel: 'Test CPU',
    memoryBytes: 8 * 2 ** 30,
    kernel: '6.1.0',
    cgroupVersion: 2,
    cpus: Array.from({ length: cpus }, (_, id) => ({
      id,
      core: id - (id % threads),
      socket: socketOf(id),
      numaNode: socketOf(id),
      l3: socketOf(id),
    })),
    ...rest,
  };
}

/** Plans a job given as text, or as keys over a none-against-static job of npb-cg. */
export async function planOf(job, machine = machineWith(), provider = KUBELET_PROVIDER) {
  const text =
    typeof job === 'string'
      ? job
      : stringify({ variants: [NONE, STATIC], workloads: [{ name: 'npb-cg' }], ...job });
  const parsed = parseJob(new YamlFile('job.yaml', text));
  return makePlan({ job: parsed, workloads: await loadWorkloads(parsed), machine, provider, seed: 1 });
}

/** The pods of a case under a variant, the measured one first. */
export function podsIn({ experiment: { cases, variants } }, variant = 0, index = 0) {
  return cases[index].plans[variants[variant].name].pods;
}

export const millicoresOf = ({ spec }) => podRequestOf(spec, 'cpu');

/** Each variant's kubelet settings. */
export const configsOf = ({ experiment }) => experiment.variants.map(({ node }) => node.kubelet.config);

/** The message and hint of the input error that the work must throw. */
export async function refusalOf(work) {
  const error = await Promise.resolve()
    .then(work)
    .then(
      () => undefined,
      (thrown) => thrown,
    );
  if (error?.code !== 'input') throw error ?? new Error('it was not refused');
  return `${error.message} ${error.hint ?? ''}`.trim();
}
