import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { mean } from 'simple-statistics';
import { formatCpuList } from '../../src/base/cpuset.js';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { providerOptionsOf } from '../../src/experiment/target.js';
import type { BenchNode, ClusterAccess } from '../../src/pods/bench-node.js';
import { podObject } from '../../src/pods/pod-spec.js';
import { reporterFor, type RunEvent } from '../../src/run/events.js';
import type { Bench } from '../../src/run/planning.js';
import { binaryOptions } from '../../src/testbed/embedded/node-programs.js';
import { runRoundsWith, withBenchOf } from '../../test/support/bench.js';
import { STATIC, tinyWorkloads, writeJob } from './job.js';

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
  return withBenchOf(path, async (bench: Bench) => {
    const seconds = { ours: [] as number[], baseline: [] as number[], leftOver: [] as number[] };
    for (let turn = 0; turn < turns; turn++) {
      const { trialSeconds, workloadSeconds, cluster } = await timeRound(bench, folder);
      seconds.leftOver.push(await timeLeftOverWork(cluster, bench.signal));
      const runLoop = await prepareLoop(bench, cluster, folder);
      // Fills kubectl's cache.
      if (turn === 0) await runLoop(1);
      seconds.ours.push(trialSeconds - workloadSeconds);
      seconds.baseline.push((await runLoop(trials)) / trials - workloadSeconds);
    }
    return seconds;
  });
}

/** The real trial loop, from the end of one teardown to the end of the last. */
async function timeRound(bench: Bench, folder: string) {
  const removedAtMs: number[] = [];
  const workloadSeconds: number[] = [];
  let cluster!: ClusterAccess;
  const timed = (node: BenchNode): BenchNode => {
    cluster = node.cluster!;
    return {
      ...node,
      clear: (signal) => node.clear(signal).then(() => void removedAtMs.push(performance.now())),
    };
  };
  const onEvent = (event: RunEvent) => {
    if (event.type !== 'trial') return;
    if (event.trial.status !== 'ok')
      throw new Error(`A trial was ${event.trial.status}: ${event.trial.reason}`);
    workloadSeconds.push(event.trial.metrics.wall_s!);
  };
  await runRoundsWith(bench, folder, timed, { onEvent });
  const timedTrials = workloadSeconds.length - UNTIMED_TRIALS;
  return {
    cluster,
    trialSeconds: (removedAtMs.at(-1)! - removedAtMs.at(-1 - timedTrials)!) / 1000 / timedTrials,
    workloadSeconds: mean(workloadSeconds),
  };
}

/** CPU seconds of the kubelet and the runtime from a round's last teardown until they are done with its pods. */
async function timeLeftOverWork(cluster: ClusterAccess, signal: AbortSignal): Promise<number> {
  const usedSeconds = async () => {
    const { kubelet, runtime } = await cluster.readUsage!();
    return kubelet.cpuSeconds! + runtime.cpuSeconds!;
  };
  const before = await usedSeconds();
  await cluster.settle(signal);
  return (await usedSeconds()) - before;
}

async function prepareLoop({ plan, inventory: { images } }: Bench, cluster: ClusterAccess, folder: string) {
  const { job, experiment, machine } = plan;
  const options = binaryOptions(machine.architecture, { ...providerOptionsOf(job), ...reporterFor({}) });
  const kubectl = await resolveKubernetesBinary('kubectl', job.spec.kubernetes, options);
  const pod = experiment.cases[0]!.plans[STATIC.name]!.pods[0]!;
  // The same pod, but that no probe holds its command.
  const bare = podObject({ ...pod, probed: {} }, 'loop', { name: cluster.nodeName, images });
  writeFileSync(join(folder, 'pod.json'), JSON.stringify(bare));
  writeFileSync(join(folder, 'kubeconfig'), cluster.kubeconfig!, { mode: 0o600 });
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
