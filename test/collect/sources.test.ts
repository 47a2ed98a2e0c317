import { expect, test } from 'vitest';
import { machineWith, planOf, refusalOf } from '../support/plans.js';

const metrics = { a_count: { series: 'a_total', unit: 'count' } };
const pod = { labels: { app: 'a' } };

test("a built-in source's metrics and the job's own are declared for every workload, and can gate", async () => {
  const { workloads, gate } = await planOf({
    metricSources: { kubelet: { metrics: { a_per_s: { series: 'a', unit: 'a/s', better: 'higher' } } } },
    gate: { limits: [{ metric: 'kubelet.pinning_errors_count', max: 0 }] },
  });
  expect(workloads[0].metrics).toMatchObject({
    'kubelet.pinning_errors_count': { unit: 'count', better: 'lower', source: 'kubelet' },
    'kubelet.a_per_s': { unit: 'a/s', better: 'higher' },
  });
  expect(gate.limits).toHaveLength(1);
});

test.each([
  [{ kublet: null }, 'Did you mean kubelet?'],
  [{ a: { port: 80 } }, 'lists no metrics'],
  [{ a: { pod, metrics } }, 'has no port'],
  [{ a: { pod: { labels: {} }, port: 80, metrics } }, 'has no labels'],
  [{ a: { pod, port: 80, tls: {}, metrics } }, 'Add tls.serverName.'],
  [{ kubelet: { tokenEnv: 'T' } }, 'cannot use tokenEnv'],
  [{ a: { url: 'host:9100', metrics } }, 'has no http:// or https:// URL'],
  [{ a: { url: 'http://h.example', port: 80, metrics } }, 'has both url and port'],
  [{ a: { url: 'https://me:pw@h.example', metrics } }, 'has a password in its URL'],
  [{ a: { url: 'http://h.example', tokenEnv: 'T', metrics } }, 'would send its token unencrypted'],
  [{ a: { url: 'https://h.example', tokenEnv: 'T', tokenFile: 't', metrics } }, 'has two tokens'],
  [{ a: { port: 80, metrics: { a: { series: 'a{b="c"}', unit: 's' } } } }, 'its labels under `labels`'],
  [{ 'pod-resources': { port: 80, metrics } }, 'podResources: true'],
])('the sources %j are refused with their line', async (metricSources, words) => {
  const refusal = await refusalOf(() => planOf({ metricSources }));
  expect(refusal).toMatch(/^job\.yaml:\d+: /);
  expect(refusal).toContain(words);
});

test('without Kubernetes, sources on the node are refused', async () => {
  const provider = { name: 'process', capabilities: { kubernetes: false, configuresKubelet: true } };
  const refusal = (job) => refusalOf(() => planOf(job, machineWith(), provider));
  expect(await refusal({ metricSources: { cadvisor: null } })).toContain('no node to ask for cadvisor');
  expect(await refusal({ podResources: true })).toContain('no node to ask for podResources');
});
