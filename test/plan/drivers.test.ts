import { expect, test } from 'vitest';
import { machineWith, planOf, podsIn, refusalOf } from '../support/plans.js';

const KIND = { name: 'kind', capabilities: { kubernetes: true, configuresKubelet: true } };
const STARTS = { workloads: [{ name: 'pod-startup' }] };
const jobOf = (name, params = {}, rest = {}) => ({ workloads: [{ name, params }], ...rest });
const patching = (fields) => ({ pod: { containers: [{ name: 'main', ...fields }] } });
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test("the container's start gates beside the pod's, at the threshold that the job gives that", async () => {
  const gate = { metrics: [{ metric: 'pod_start_p50_ms', threshold: '10%' }] };
  expect((await planOf({ ...STARTS, rounds: 8, gate })).gate.metrics).toMatchObject([
    { metric: 'pod_start_p50_ms', threshold: 0.1 },
    { metric: 'container_start_p50_ms', workload: 'pod-startup', threshold: 0.1 },
  ]);
});

test.each([
  ['the rounds could then decide nothing', { rounds: 6 }, undefined],
  ['the provider cannot measure it', {}, KIND],
])('it does not gate where %s, and the plan says so', async (_, job, provider) => {
  const plan = await planOf({ ...STARTS, ...job }, machineWith(), provider);
  expect(plan.gate?.metrics).toBeUndefined();
  expect(codesOf(plan)).toContain('coarse-gate');
});

test('a gate on a metric that the provider cannot measure is refused', async () => {
  const job = { ...STARTS, gate: { limits: [{ metric: 'phase_sandbox_ms', max: 500 }] } };
  expect(await refusalOf(() => planOf(job, machineWith(), KIND))).toMatch(
    'pod-startup has no phase_sandbox_ms',
  );
});

test('a job that fills the node with timed pods still fits', async () => {
  const { experiment } = await planOf(jobOf('pod-startup', { pods: 110 }));
  expect(experiment.cases[0].driver).toMatchObject({ pods: 110, startedFirst: 0 });
});

test.each([
  ['exec', { exec: { command: ['/idler', 'ok'] }, periodSeconds: 2 }],
  ['http', { httpGet: { port: 8080 }, periodSeconds: 2 }],
  ['grpc', { grpc: { port: 8080 }, periodSeconds: 2 }],
  ['none', undefined],
])('probe: %s gives each pod that readiness probe', async (probe, expected) => {
  const [{ spec }] = podsIn(await planOf(jobOf('pod-probes', { probe, period: '2s' })));
  expect(spec.containers[0].readinessProbe).toEqual(expected);
});

test("a variant's patch gives its pods another probe", async () => {
  const livenessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
  const variants = [{ name: 'none' }, { name: 'tcp', ...patching({ livenessProbe }) }];
  const plan = await planOf(jobOf('pod-probes', { probe: 'none' }, { variants }));
  expect([0, 1].map((variant) => podsIn(plan, variant)[0].spec.containers[0].livenessProbe)).toEqual([
    undefined,
    livenessProbe,
  ]);
});

test.each([
  [jobOf('pod-probes', {}, patching({ readinessProbe: { grpc: { port: 8080 } } })), 'needs exactly one of'],
  [jobOf('pod-probes', {}, patching({ image: 'other' })), 'may set only readinessProbe and livenessProbe'],
  [jobOf('pod-probes', {}, { pod: { containers: null } }), 'may set only readinessProbe and livenessProbe'],
  [jobOf('pod-startup', {}, { resources: { limits: { cpu: 1 } } }), 'in which nothing could prove'],
  [{ workloads: [{ name: 'pod-probes', duration: '30s' }] }, 'take no duration. Its params are pods, probe'],
  [jobOf('pod-startup', { spread: 'wide' }), 'has a parameter that it cannot use'],
  [jobOf('pod-probes', { period: '1500ms' }), 'cannot probe every "1500ms"'],
  [jobOf('pod-probes', { duration: '2h' }), 'cannot measure for "2h"'],
  [jobOf('pod-probes', { period: '10s' }), 'Give it a `duration` of 30s or more'],
  [jobOf('pod-probes', { pods: 111 }), 'needs 111 pods in all, and variant none allows 110'],
  [jobOf('pod-resize', {}, { kubernetes: '1.32' }), 'has in-place resize only as an alpha'],
  [
    jobOf('pod-resize', {}, { kubelet: { featureGates: { InPlacePodVerticalScaling: false } } }),
    'InPlacePodVerticalScaling is off',
  ],
  [jobOf('pod-resize', {}, { kubelet: { cpuCFSQuota: false } }), 'no cgroup shows a CPU limit'],
])('%j is refused', async (job, message) => {
  expect(await refusalOf(() => planOf(job))).toContain(message);
});
