import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { resolveOciRuntime } from '../../src/cluster/binaries/runtime.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode } from '../support/node.js';
import { NATIVE } from '../workload/fixtures.js';

beforeEach(requireNode);

const PLANTED_MS = 300;
// What converting the node's times to ours can lose.
const AT_LEAST_MS = PLANTED_MS - 50;

// Only lower bounds are checked, which a busy machine cannot break.
test('what is planted in the runtime shows in the starts, the probes and the resizes', async () => {
  const probed = (probe) => ({ name: 'pod-probes', as: probe, params: { probe, pods: 1, duration: '3s' } });
  const cwd = folderWith({
    'job.yaml': {
      rounds: 1,
      kubelet: { featureGates: { InPlacePodVerticalScaling: true } },
      variants: [{ name: 'slow', runtime: { oci: './runc' } }],
      workloads: [
        { name: 'pod-startup', params: { pods: 2 } },
        { name: 'pod-resize', as: 'cpu', params: { pods: 1 } },
        { name: 'pod-resize', as: 'memory', params: { pods: 1, resource: 'memory' } },
        ...['exec', 'http', 'grpc'].map(probed),
      ],
    },
  });
  const [runc] = await resolveOciRuntime('runc', { architecture: NATIVE });
  const defines = [`-DRUNC="${runc.path}"`, `-DPLANTED_MS=${PLANTED_MS}`];
  execFileSync('gcc', [...defines, join(import.meta.dirname, 'slow-runtime.c'), '-o', join(cwd, 'runc')]);
  const result = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(result.exitCode, result.stderr).toBe(0);

  const trials = readTrials(join(cwd, 'out'));
  // A trial of probes is valid only if the kubelet counted them as successes.
  expect(trials.map(({ status, reason }) => reason ?? status)).toEqual(Array(6).fill('ok'));
  const {
    'pod-startup': starts,
    cpu,
    memory,
    exec,
    http,
  } = Object.fromEntries(trials.map(({ workload, metrics }) => [workload, metrics]));
  expect(starts.phase_sandbox_ms).toBeGreaterThan(AT_LEAST_MS);
  expect(starts.phase_container_ms).toBeGreaterThan(AT_LEAST_MS);
  expect(starts.container_start_p50_ms).toBeGreaterThan(2 * AT_LEAST_MS);
  expect(starts.pod_start_p50_ms).toBeGreaterThan(2 * AT_LEAST_MS);
  for (const { resize_p50_ms, resize_reported_p50_ms } of [cpu, memory])
    expect(Math.min(resize_p50_ms, resize_reported_p50_ms)).toBeGreaterThan(AT_LEAST_MS);
  expect(readRun(join(cwd, 'out')).variants[0].features).toMatchObject([{ status: 'proved' }]);
  // At least two of the three seconds have a probe, which burns 100 ms.
  expect(exec.runtime_cpu_per_pod_millicores).toBeGreaterThan(60);
  expect(http.runtime_cpu_per_pod_millicores).toBeLessThan(exec.runtime_cpu_per_pod_millicores);
});
