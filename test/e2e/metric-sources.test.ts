import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { createCredentials } from '../../src/cluster/credentials.js';
import { runRoundsWith, withBenchOf } from '../support/bench.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { PLUGIN_SOURCE, startAgents, WIDGET } from './metric-sources/agents.js';

const TOKEN = 'widget-token-5f1c0d9e';
const WIDGETS = {
  pod: { namespace: 'kube-system', labels: { app: 'widgets' } },
  port: 9443,
  tls: { caFile: 'ca.pem', serverName: 'nodebench' },
  tokenFile: 'token',
  deviceLabel: 'serial',
  metrics: {
    uses_count: { series: 'widget_uses_total', of: 'workload', unit: 'count' },
    total_count: { series: 'widget_uses_total', of: 'workload', take: 'last', unit: 'count' },
  },
};

const programPath = (name) => execaSync('sh', ['-c', `command -v ${name}`], { reject: false }).stdout;

test('the kubelet and containerd say what each variant did, and a dead source costs only its own metrics', async (context) => {
  await requireNode(context);
  const ofContainer = { series: 'container_cpu_total_nanoseconds', take: 'increase', unit: 'ns' };
  const folder = folderWith({
    'job.yaml': {
      rounds: 1,
      variants: [NONE, { ...STATIC, kubelet: { ...STATIC.kubelet, memoryManagerPolicy: 'Static' } }],
      scenarios: ['aggressor'],
      workloads: [TINY_WORKLOAD],
      podResources: true,
      metricSources: {
        kubelet: null,
        containerd: {
          metrics: {
            workload_ns: { ...ofContainer, of: 'workload' },
            neighbour_ns: { ...ofContainer, of: 'neighbour' },
          },
        },
        'kubelet-resource': null,
        cadvisor: {
          // Waiting for its fresh samples would take up to half a minute.
          timeout: '1s',
          metrics: {
            limit_bytes: { series: 'container_spec_memory_limit_bytes', of: 'workload', unit: 'bytes' },
          },
        },
        'node-exporter': null,
      },
    },
  });
  const out = join(folder, 'out');
  const { exitCode, stderr } = await nodebench(['run', join(folder, 'job.yaml'), '--out', out]);
  expect(exitCode, stderr).toBe(0);
  expect(stderr.match(/Metric source node-exporter failed/g)).toHaveLength(1);

  const trials = readTrials(out);
  const [workload] = readRun(out).workloads;
  for (const { status, sources, metrics, missing } of trials) {
    expect(status).toBe('ok');
    expect(Object.keys(sources).filter((name) => sources[name].status !== 'ok')).toEqual(['node-exporter']);
    expect(missing['node-exporter.user_cpu_s']).toBe('its source failed');
    expect(metrics['cadvisor.limit_bytes']).toBe(workload.memoryBytes);
    expect(metrics['kubelet.sandbox_start_mean_s']).toBeGreaterThan(0.001);
    expect(metrics['kubelet-resource.cpu_s']).toBeCloseTo(metrics['containerd.workload_ns'] / 1e9, 2);
    expect(metrics['containerd.requests_count']).toBeGreaterThan(0);
    // The container's cgroup also holds the probe and the end of runc.
    expect(metrics['containerd.workload_ns'] / 1e9).toBeGreaterThan(metrics.cpu_s * 0.9);
    expect(metrics['containerd.neighbour_ns']).toBeGreaterThan(0);
    expect(metrics['containerd.neighbour_ns']).not.toBe(metrics['containerd.workload_ns']);
  }
  const [shared, pinned] = ['none', 'static'].map((name) => trials.find(({ variant }) => variant === name));
  expect(shared.metrics['kubelet.pinning_requests_count']).toBe(0);
  expect(shared.placement.assigned).toEqual({ cpus: '', memoryNodes: '', devices: [] });
  expect(pinned.metrics['kubelet.pinning_requests_count']).toBe(1);
  expect(pinned.placement.assigned).toMatchObject({
    cpus: pinned.placement.cpus,
    memoryNodes: pinned.placement.memoryNodes,
  });
  expect(readFileSync(join(out, pinned.seriesLog), 'utf8')).toContain(
    '{"operation_type":"create_container","le":"+Inf"},"increase":2',
  );
  expect(readFileSync(join(out, 'trials.csv'), 'utf8')).toContain('kubelet.pinning_requests_count,1,lower');

  const { stdout: input } = await nodebench(['export', out, '--format', 'openmetrics'], {
    stripFinalNewline: false,
  });
  expect(input).toContain('metric="kubelet.pinning_requests_count"} 1');
  if (!programPath('promtool')) context.skip('all passed, but promtool is not on PATH to check the export');
  expect(execaSync('promtool', ['check', 'metrics'], { input }).stderr).toBe('');
});

test("a device's series find their pod through the kubelet, behind TLS and a token, beside the node exporter", async (context) => {
  await requireNode(context);
  const found = programPath('prometheus-node-exporter');
  if (!found) context.skip('prometheus-node-exporter is not on PATH');
  const { ca, server } = await createCredentials();
  const switches = { series: 'node_context_switches_total', unit: 'count' };
  const folder = folderWith({
    'ca.pem': ca.certificatePem,
    'cert.pem': server.certificatePem,
    'key.pem': server.keyPem,
    token: `${TOKEN}\n`,
    'device-plugin.mjs': PLUGIN_SOURCE,
    'out/.keep': '',
    'job.yaml': {
      rounds: 1,
      // The node's status, with the plugin's devices, otherwise follows only every ten seconds.
      kubelet: { nodeStatusUpdateFrequency: '1s' },
      variants: [STATIC],
      scenarios: ['alone'],
      workloads: [{ ...TINY_WORKLOAD, resources: { [WIDGET]: 1 } }],
      metricSources: {
        'node-exporter': null,
        'by-label': {
          pod: { labels: { app: 'node-exporter' } },
          port: 9100,
          metrics: { switches_count: switches },
        },
        widgets: WIDGETS,
        'no-token': { ...WIDGETS, tokenFile: undefined },
        'wrong-name': { ...WIDGETS, tls: { ...WIDGETS.tls, serverName: 'other' } },
        'wrong-port': { ...WIDGETS, port: 9444 },
      },
    },
  });
  const out = join(folder, 'out');
  await withBenchOf(join(folder, 'job.yaml'), (bench) =>
    // A new kubelet knows no plugin, so the agents start after it.
    runRoundsWith(bench, out, async (node) => {
      await startAgents(node.cluster, realpathSync(found), folder);
      return node;
    }),
  );

  const [{ status, sources, metrics, placement, seriesLog }] = readTrials(out);
  expect({ status, sources }).toMatchObject({
    status: 'ok',
    sources: {
      ...Object.fromEntries(
        ['pod-resources', 'node-exporter', 'by-label', 'widgets'].map((name) => [name, { status: 'ok' }]),
      ),
      'no-token': { reason: 'it answered HTTP 401' },
      'wrong-name': { reason: expect.stringContaining('does not match certificate') },
      'wrong-port': { reason: expect.stringContaining('connection refused') },
    },
  });
  const { devices } = placement.assigned;
  expect(devices).toEqual([{ resource: WIDGET, ids: [expect.any(String)], numaNodes: '0' }]);
  expect(metrics['widgets.uses_count']).toBe(1);
  expect(metrics['widgets.total_count']).toBe({ 'widget-a': 101, 'widget-b': 201 }[devices[0].ids[0]]);
  expect(readFileSync(join(out, seriesLog), 'utf8')).toMatch(
    /"serial":"widget-."},"increase":1,"owners":\[{"namespace":"nodebench"/,
  );
  expect(metrics['node-exporter.user_cpu_s']).toBeGreaterThan(0);
  expect(metrics['node-exporter.context_switches_count']).toBeGreaterThan(metrics.voluntary_switches_count);
  expect(metrics['by-label.switches_count']).toBeGreaterThan(metrics.voluntary_switches_count);
  expect(execaSync('grep', ['-rl', TOKEN, out], { reject: false })).toMatchObject({
    exitCode: 1,
    stdout: '',
  });
});
