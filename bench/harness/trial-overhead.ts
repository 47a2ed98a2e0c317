import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { loadJob } from '../../src/job/load.js';
import { podRequest } from '../../src/plan/cells.js';
import { binaryOptions } from '../../src/provider/embedded/node-programs.js';
import { barePod, probedPodSpec } from '../../src/provider/kubernetes/pod-spec.js';
import { reporterFor } from '../../src/run/events.js';
import { surveyJob, withTestbed } from '../../src/run/planning.js';
import { runTrial } from '../../src/run/trial.js';
import { localCompiler } from '../../src/workload/compile.js';
import { prepareImage } from '../../src/workload/prepare.js';
import { writeJob } from './job.js';

const KUBECTL_LOOP = `
kubectl() { "$KUBECTL" --cache-dir cache "$@"; }
kubectl create -f pod.json
kubectl wait pod/loop --for=jsonpath='{.status.phase}'=Succeeded --timeout=60s
kubectl logs loop
kubectl delete pod loop`;

/** Seconds that a trial takes beyond its workload, for nodebench and a kubectl loop in turn on one node. */
export async function measureTrialOverhead(pairs: number): Promise<{ ours: number[]; baseline: number[] }> {
  const { folder, path } = writeJob();
  const job = await loadJob(path);
  const reporter = reporterFor({});
  const { signal } = reporter;
  return withTestbed(
    await surveyJob(job, reporter),
    reporter,
    async (testbed, { variants, cells, machine }) => {
      const [variant, cell] = [variants[0]!, cells[0]!];
      const { architecture } = machine;
      const kubectl = await resolveKubernetesBinary(
        'kubectl',
        job.spec.kubernetes,
        binaryOptions(job, architecture, reporter),
      );
      const runnable = await prepareImage(cell.pod.workload, {
        architecture,
        compiler: await localCompiler(),
        ...reporter,
      });
      // The same image, size and command, without the probe and its volume.
      const { name, image, resources, env } = probedPodSpec(podRequest(cell.pod), runnable).containers[0]!;
      const containers = [{ name, image, resources, env, command: runnable.command }];
      writeFileSync(
        join(folder, 'pod.json'),
        JSON.stringify(barePod('loop', testbed.cluster!.nodeName(), { containers })),
      );
      writeFileSync(join(folder, 'kubeconfig'), testbed.kubeconfig!, { mode: 0o600 });
      await testbed.switchTo(variant, signal);

      const seconds = { ours: [] as number[], baseline: [] as number[] };
      // Pair 0 warms up.
      for (let pair = 0; pair <= pairs; pair++) {
        const startedAtMs = performance.now();
        const { trial } = await runTrial({ testbed, variant, cell, podTimeoutMs: 60_000, signal }, pair);
        await testbed.removePods(signal);
        const oursMs = performance.now() - startedAtMs;
        if (trial.status !== 'ok') throw new Error(`A trial was ${trial.status}: ${trial.reason}`);
        const loop = await execa('sh', ['-ec', KUBECTL_LOOP], {
          cwd: folder,
          env: { KUBECTL: kubectl.path, KUBECONFIG: 'kubeconfig' },
        });
        if (pair === 0) continue;
        seconds.ours.push(oursMs / 1000 - trial.metrics.wall_s!);
        seconds.baseline.push(loop.durationMs / 1000 - trial.metrics.wall_s!);
      }
      return seconds;
    },
  );
}
