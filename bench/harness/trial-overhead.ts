import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { mean } from 'simple-statistics';
import { formatCpuList } from '../../src/base/cpuset.js';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { loadJob } from '../../src/job/load.js';
import { podRequest } from '../../src/plan/cases.js';
import type { Plan } from '../../src/plan/plan.js';
import { binaryOptions } from '../../src/testbed/embedded/node-programs.js';
import { barePod, probedPodSpec } from '../../src/pods/pod-spec.js';
import type { Testbed } from '../../src/testbed/testbed.js';
import { reporterFor, type RunEvent } from '../../src/run/events.js';
import { gatherPlanInput, withTestbed } from '../../src/run/planning.js';
import { describeRun, startRecording } from '../../src/run/recording.js';
import { runRounds } from '../../src/run/rounds.js';
import { localCompiler } from '../../src/workload/compile.js';
import { prepareImage } from '../../src/workload/prepare.js';
import { tinyWorkloads, writeJob } from './job.js';

// Until then, a trial does not yet carry its share of the work that earlier ones leave behind.
const UNTIMED_TRIALS = 4;

const KUBECTL_LOOP = `
kubectl() { "$KUBECTL" --cache-dir cache "$@"; }
for _ in $(seq "$TRIALS"); do
  kubectl create -f pod.json
  kubectl wait pod/loop --for=jsonpath='{.status.phase}'=Succeeded --timeout=60s
  kubectl logs loop
  kubectl delete pod loop
done`;

/**
 * Mean seconds that a trial takes beyond its workload, for a round of nodebench and a kubectl loop in turn on one
 * node. Each side runs its trials back to back, since their timing against the kubelet's ticks decides their cost.
 */
export async function measureTrialOverhead(turns: number, trials: number) {
  const { folder, path } = writeJob({ workloads: tinyWorkloads(UNTIMED_TRIALS + trials) });
  const reporter = reporterFor({});
  return withTestbed(
    await gatherPlanInput(await loadJob(path), reporter),
    reporter,
    async (testbed, plan) => {
      const runLoop = await prepareLoop(testbed, plan, folder);
      const seconds = { ours: [] as number[], baseline: [] as number[], leftOver: [] as number[] };
      for (let turn = 0; turn < turns; turn++) {
        const { trialSeconds, workloadSeconds } = await timeRound(testbed, plan, folder);
        seconds.leftOver.push(await timeLeftOverWork(testbed, reporter.signal));
        // Fills kubectl's cache.
        if (turn === 0) await runLoop(1);
        seconds.ours.push(trialSeconds - workloadSeconds);
        seconds.baseline.push((await runLoop(trials)) / trials - workloadSeconds);
      }
      return seconds;
    },
  );
}

/** The real trial loop, from the end of one teardown to the end of the last. */
async function timeRound(testbed: Testbed, plan: Plan, folder: string) {
  const removedAtMs: number[] = [];
  const workloadSeconds: number[] = [];
  const removePods = async (signal: AbortSignal) => {
    await testbed.removePods(signal);
    removedAtMs.push(performance.now());
  };
  const onEvent = (event: RunEvent) => {
    if (event.type !== 'trial') return;
    if (event.trial.status !== 'ok')
      throw new Error(`A trial was ${event.trial.status}: ${event.trial.reason}`);
    workloadSeconds.push(event.trial.metrics.wall_s!);
  };
  const recording = await startRecording(folder, describeRun(plan, testbed, undefined, []));
  await runRounds(plan, { ...testbed, removePods }, recording, { onEvent });
  return {
    trialSeconds:
      (removedAtMs.at(-1)! - removedAtMs[UNTIMED_TRIALS]!) / 1000 / (workloadSeconds.length - UNTIMED_TRIALS),
    workloadSeconds: mean(workloadSeconds),
  };
}

/** CPU seconds of the kubelet and the runtime from a round's last teardown until they are done with its pods. */
async function timeLeftOverWork(testbed: Testbed, signal: AbortSignal): Promise<number> {
  const usedSeconds = async () => {
    const { kubelet, runtime } = await testbed.readUsage!();
    return kubelet.cpuSeconds! + runtime.cpuSeconds!;
  };
  const before = await usedSeconds();
  await testbed.settle!(signal);
  return (await usedSeconds()) - before;
}

async function prepareLoop(testbed: Testbed, { job, cells, machine }: Plan, folder: string) {
  const { architecture } = machine;
  const reporter = reporterFor({});
  const options = binaryOptions(job, architecture, reporter);
  const kubectl = await resolveKubernetesBinary('kubectl', job.spec.kubernetes, options);
  const { pod } = cells[0]!;
  const runnable = await prepareImage(pod.workload, {
    architecture,
    compiler: await localCompiler(),
    ...reporter,
  });
  // The same pod, but that no probe holds its command.
  const { name, image, imagePullPolicy, resources, env } = probedPodSpec(podRequest(pod), runnable)
    .containers[0]!;
  const containers = [{ name, image, imagePullPolicy, resources, env, command: runnable.command }];
  writeFileSync(
    join(folder, 'pod.json'),
    JSON.stringify(barePod('loop', testbed.cluster!.nodeName(), { containers })),
  );
  writeFileSync(join(folder, 'kubeconfig'), testbed.kubeconfig!, { mode: 0o600 });
  // We are confined to the reserved CPUs, and someone's shell would not be.
  const everyCpu = formatCpuList(machine.cpus.map(({ id }) => id));
  return async (trials: number): Promise<number> => {
    const { durationMs } = await execa('taskset', ['--cpu-list', everyCpu, 'sh', '-ec', KUBECTL_LOOP], {
      cwd: folder,
      env: { KUBECTL: kubectl.path, KUBECONFIG: 'kubeconfig', TRIALS: `${trials}` },
    });
    return durationMs / 1000;
  };
}
