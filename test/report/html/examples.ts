import { STANDARD_METRICS } from '../../../src/result/standard-metrics.js';
import { syntheticHistory } from '../../support/histories.js';
import { MACHINE, probed, syntheticSet, type SyntheticOptions } from '../../support/result-sets.js';

export const HOSTILE = `</title></style></svg><img src=x onerror="window.hit=1"><script>window.hit=1</script>&amp;'\u001b[31m\u202e`;

const MILLISECONDS = { unit: 'ms', better: 'lower' } as const;

/** A made-up run with something for every section of the page. */
export function fullSet(
  variants: Record<string, number> = { none: 1, static: 0.7 },
  options: SyntheticOptions = {},
) {
  const names = Object.keys(variants);
  const set = syntheticSet({
    variants,
    workloads: ['npb-cg', 'latency'],
    scenarios: ['alone', 'aggressor'],
    noise: 0.01,
    trial: (trial, normal) => {
      if (trial.round === 3 && trial.variant === names[1] && trial.workload === 'latency')
        return { status: 'invalid', reason: 'the neighbour stopped early', log: 'logs/3.log' };
      const time_s = trial.scenario === 'alone' ? 0.6 + 0.004 * normal() : trial.metrics.time_s;
      const seen = probed({ ...trial, metrics: { time_s } }, normal);
      const tail = {
        p50_ms: 0.2 * time_s,
        p99_ms: 9 * time_s ** 6,
        p999_ms: 20 * time_s ** 5,
        max_ms: 30 * time_s,
      };
      const daemons = {
        kubelet_cpu_s: 0.02 + 0.002 * normal(),
        kubelet_memory_bytes: 4e7,
        runtime_cpu_s: 0.01,
      };
      return {
        ...seen,
        metrics: { time_s, ...seen.metrics, ...daemons, ...(trial.workload === 'latency' && tail) },
      };
    },
    run: {
      command: ['run', 'my job.yaml', '--seed', '1'],
      job: { name: 'synthetic', rounds: 10 },
      variants: names.map((name) => ({ name, kubelet: { cpuManagerPolicy: name } })),
      fingerprint: { machine: MACHINE, reservedCpus: '0' },
    },
    ...options,
  });
  for (const workload of set.run.workloads.filter(({ name }) => name === 'latency')) {
    const percentiles = ['p50_ms', 'p99_ms', 'p999_ms', 'max_ms'].map((name) => [name, MILLISECONDS]);
    Object.assign(workload.metrics, Object.fromEntries(percentiles));
    workload.primary = 'p99_ms';
  }
  return set;
}

export function sixVariantSet() {
  return fullSet({
    none: 1,
    static: 0.7,
    'full-pcpus-only': 0.8,
    'distribute-cpus-across-numa': 1.15,
    'strict-reservation': 1,
    'v1.35': 1.025,
  });
}

/** Every name, unit and reason is markup. */
export function hostileSet() {
  const name = (kind: string) => `${HOSTILE}${kind}`;
  const metrics = { [name('metric')]: { ...MILLISECONDS, unit: '<b>&' }, ...STANDARD_METRICS };
  return syntheticSet({
    variants: { [name('a')]: 1, '<i>&"b': 2 },
    workloads: [name('workload')],
    scenarios: [name('scenario')],
    trial: (trial, normal) => {
      const seen = probed(trial, normal);
      if (trial.round === 1)
        return { status: 'failed', reason: name('reason'), log: 'javascript:window.hit=1' };
      return { ...seen, metrics: { ...seen.metrics, [name('metric')]: trial.metrics.time_s } };
    },
    run: {
      name: name('x'.repeat(300)),
      status: 'incomplete',
      reason: name('why'),
      command: ['run', name('job')],
      job: { name: name('job') },
      warnings: [{ code: 'test', message: name('warning') }],
      workloads: [
        { name: name('workload'), scenarios: [name('scenario')], primary: name('metric'), metrics },
      ],
    },
  });
}

/** `static` gets 20% slower at night 15, and the CPU is replaced at night 30. */
export function eventfulHistory(name = 'nightly') {
  return syntheticHistory(40, (night) => ({
    variants: { none: night < 30 ? 1 : 0.8, static: (night < 15 ? 0.7 : 0.84) * (night < 30 ? 1 : 0.8) },
    workloads: ['npb-cg', name],
    noise: 0.02,
    run: { name, fingerprint: { machine: { ...MACHINE, cpuModel: night < 30 ? 'Old CPU' : 'New CPU' } } },
  }));
}

/** Two NUMA nodes of 16 cores with two threads each. `static` gets one of two pairs of cores. */
export function bigMachineSet() {
  const cpus = Array.from({ length: 64 }, (_, id) => {
    const numaNode = Math.floor((id % 32) / 16);
    return { id, core: id % 32, socket: numaNode, numaNode };
  });
  return syntheticSet({
    run: { fingerprint: { machine: { ...MACHINE, cpus }, reservedCpus: '0,32' } },
    trial: ({ variant, round }) => {
      const [own, rest] = round! <= 7 ? ['1-2,33-34', '0,3-32,35-63'] : ['16-17,48-49', '0-15,18-47,50-63'];
      const exclusive = variant === 'static';
      return {
        placement: { cpus: exclusive ? own : '0-63', exclusive },
        neighbour: { name: 'aggressor', cpus: exclusive ? rest : '0-63' },
      };
    },
  });
}
