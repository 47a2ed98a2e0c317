import { cpusWithout, formatCpuList, type CpuSet } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { byCore } from '../base/machine.js';
import { withDeadline } from '../base/waiting.js';
import { podsOf, type Experiment, type PodPlan, type Variant } from '../experiment/experiment.js';
import type { RunningCommand } from '../host/host.js';
import { localHost } from '../host/local.js';
import { TrialFault, type HeldPod } from '../pods/bench-node.js';
import { probeFlags } from '../pods/pod-spec.js';
import { ProbeSession } from '../pods/probe-session.js';
import { expanded } from '../workload/command-line.js';
import { buildProgram, PROBE } from '../workload/compile.js';
import { unpackedCopy } from '../workload/data-folder.js';
import { prepareImages, prepareProgram, type BuildContext } from '../workload/prepare.js';
import type { OpenedTestbed, TestbedContext } from './testbed.js';

/** Runs each pod's one container as a plain process, and pins by affinity where the plan has exclusive CPUs. */
export async function openProcessTestbed(
  experiment: Experiment,
  context: BuildContext & TestbedContext,
): Promise<OpenedTestbed> {
  const contained = podsOf(experiment, experiment.variants[0]!.name).find(
    ({ spec }) => spec.containers[0]!.command,
  );
  if (contained) {
    throw new NodebenchError('input', `Workload ${contained.name} needs a container for its command.`, {
      hint: 'Use a provider with Kubernetes, or give the program args alone.',
    });
  }
  const dataFolders: Record<string, [inContainer: string, here: string][]> = {};
  const images = await prepareImages(experiment, async (recipe, name) => {
    dataFolders[name] = [];
    for (const [path, folder] of Object.entries(recipe.dataFolders))
      dataFolders[name].push([path, await unpackedCopy(folder)]);
    const { path, ...image } = await prepareProgram(recipe, context);
    return { ...image, reference: path };
  });
  const probe = await buildProgram(PROBE, context.compiler);
  const running: RunningCommand[] = [];
  let exclusive: CpuSet = [];

  function assignCpus(count: number, { machine, sharedPool, reservedCpus }: Variant): CpuSet {
    if (count === 0) return cpusWithout(sharedPool, exclusive);
    exclusive = cpusWithout(byCore(machine), reservedCpus)
      .slice(0, count)
      .sort((a, b) => a - b);
    return exclusive;
  }

  function launch(plan: PodPlan, variant: Variant): HeldPod {
    const { name, image = '', args = [], env = [] } = plan.spec.containers[0]!;
    const here = (text = ''): string =>
      dataFolders[image]!.reduce(
        (result, [path, folder]) => result.replaceAll(path, () => folder),
        expanded(text),
      );
    const requestedAtMs = performance.now();
    const cpus = formatCpuList(assignCpus(plan.probed[name]!.exclusiveCpus, variant));
    // A clean environment, as in a pod: the user's own OMP_ settings must not reach one run and not another.
    const variables = [
      `PATH=${process.env.PATH ?? ''}`,
      ...env.map((each) => `${each.name}=${here(each.value)}`),
    ];
    const launcher = ['taskset', '--cpu-list', cpus, 'setsid', 'env', '-i', ...variables];
    const wrapper = [probe.path, '--no-cgroup', ...probeFlags(plan, name), '--'];
    const child = localHost.start([...launcher, ...wrapper, images[image]!.reference, ...args.map(here)]);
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
    return { plan, probes: { [name]: session }, requestedAtMs, explainSilence };
  }

  async function clear(signal?: AbortSignal): Promise<void> {
    exclusive = [];
    for (const { stdin } of running) stdin.end();
    const deadline = { what: "the last trial's processes to end", timeoutMs: context.timeouts.podMs, signal };
    await withDeadline(deadline, () => Promise.all(running.map(({ ended }) => ended)));
    running.length = 0;
  }

  const facts = { components: {}, isCold: false };
  return {
    testbed: {
      activate: (variant) =>
        Promise.resolve({ facts, launch: (pod) => Promise.resolve(launch(pod, variant)), clear }),
      close: () => clear(),
    },
    inventory: { components: {}, kubelets: {}, images },
  };
}
