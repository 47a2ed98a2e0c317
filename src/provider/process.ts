import { cpusWithout, formatCpuList, type CpuSet } from '../base/cpuset.js';
import { parseDurationMs } from '../base/duration.js';
import { byCore, type Machine } from '../base/machine.js';
import { withDeadline } from '../base/waiting.js';
import { ProbeSession } from '../pods/probe-session.js';
import { ownCpus } from '../host/affinity.js';
import type { RunningCommand } from '../host/host.js';
import { inspectMachine } from '../host/inspect.js';
import { localHost } from '../host/local.js';
import type { Job } from '../job/load.js';
import { buildProgram, localCompiler, PROBE } from '../workload/compile.js';
import { prepareProcess } from '../workload/prepare.js';
import type { Provider, Reporter } from './provider.js';
import { prepareAll } from './runnables.js';
import {
  TrialFault,
  type HeldPod,
  type PodRequest,
  type Testbed,
  type TestbedSetup,
} from '../testbed/testbed.js';
import { withHarnessConfined } from './this-machine.js';

/** No Kubernetes: the probe and workloads as plain processes, pinned by affinity under `static`. */
export const processProvider: Provider = {
  name: 'process',
  capabilities: { kubernetes: false, configuresKubelet: true },
  inspect,
  async acquire(job, reporter) {
    const machine = await inspect();
    return {
      machine,
      open: async (setup) =>
        withHarnessConfined(await openProcessTestbed(machine, job, setup, reporter), setup.reservedCpus),
      release: () => Promise.resolve(),
    };
  },
};

// In a container, only some of the machine's CPUs may be ours.
async function inspect(): Promise<Machine> {
  const machine = await inspectMachine(localHost);
  const allowed = await ownCpus();
  return { ...machine, cpus: machine.cpus.filter(({ id }) => allowed.includes(id)) };
}

async function openProcessTestbed(
  machine: Machine,
  job: Job,
  setup: TestbedSetup,
  reporter: Reporter,
): Promise<Testbed> {
  const context = {
    architecture: machine.architecture,
    compiler: await localCompiler(job.spec.compiler, reporter.signal),
    ...reporter,
  };
  const runnables = await prepareAll(setup.workloads, (workload) => prepareProcess(workload, context));
  const probe = await buildProgram(PROBE, context.compiler);
  const allCpus = machine.cpus.map(({ id }) => id);
  const running: RunningCommand[] = [];
  let pins = false;
  let exclusive: CpuSet = [];

  function assignCpus({ qos, millicores }: PodRequest): CpuSet {
    if (!pins || qos !== 'Guaranteed' || millicores % 1000 !== 0) return cpusWithout(allCpus, exclusive);
    exclusive = cpusWithout(byCore(machine), setup.reservedCpus)
      .slice(0, millicores / 1000)
      .sort((a, b) => a - b);
    return exclusive;
  }

  function launch(request: PodRequest): HeldPod {
    const { command, env } = runnables.get(request.workload)!;
    const requestedAtMs = performance.now();
    // A clean environment, as in a pod: the user's own OMP_ settings must not reach one run and not another.
    const variables = Object.entries({ PATH: process.env.PATH ?? '', ...request.env, ...env }).map(
      ([name, value]) => `${name}=${value}`,
    );
    const launcher = [
      'taskset',
      '--cpu-list',
      formatCpuList(assignCpus(request)),
      'setsid',
      'env',
      '-i',
      ...variables,
    ];
    const wrapper = [probe.path, '--no-cgroup', ...(request.repeat ? ['--repeat'] : []), '--'];
    const child = localHost.start([...launcher, ...wrapper, ...command, ...(request.extraArgs ?? [])]);
    running.push(child);
    const session = new ProbeSession((command) => child.stdin.write(command));
    child.stdin.on('error', () => undefined);
    child.stdout.pipe(session.receiver).on('finish', () => session.end());
    const explainSilence = async (): Promise<TrialFault> => {
      const { exitCode, stderr } = await child.ended;
      return new TrialFault(
        'failed',
        'node',
        `the probe ended early with exit code ${exitCode} ${stderr}`.trim(),
      );
    };
    return { probe: session, requestedAtMs, explainSilence };
  }

  async function removePods(signal?: AbortSignal): Promise<void> {
    exclusive = [];
    for (const { stdin } of running) stdin.end();
    const timeoutMs = parseDurationMs(job.spec.timeouts.pod)!;
    await withDeadline({ what: "the last trial's processes to end", timeoutMs, signal }, () =>
      Promise.all(running.map(({ ended }) => ended)),
    );
    running.length = 0;
  }

  return {
    components: {},
    kubelets: {},
    lost: new AbortController().signal,
    workloadDigest: (workload) => runnables.get(workload)?.digest,
    switchTo({ kubelet }) {
      pins = kubelet.cpuManagerPolicy === 'static';
      return Promise.resolve(undefined);
    },
    launch: (request) => Promise.resolve(launch(request)),
    removePods,
    close: () => removePods(),
  };
}
