import { expect, test } from 'vitest';
import { kubeletSettingsOf } from '../../src/job/kubelet-settings.js';
import { parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { refusalOf } from '../support/plans.js';

function settingsOf(own, shared = '') {
  const text = `kubelet: { ${shared} }\nvariants: [{ name: a, kubelet: { ${own} } }]\nworkloads: [{ name: npb-cg }]`;
  return kubeletSettingsOf(parseJob(new YamlFile('job.yaml', text)), 0);
}

test("a variant's settings are merged over the job's, and null removes one", () => {
  expect(
    settingsOf(
      'kubeReserved: { cpu: 2 }, maxPods: null',
      'kubeReserved: { cpu: 1, memory: 1Gi }, maxPods: 5',
    ),
  ).toEqual({ kubeReserved: { cpu: '2', memory: '1Gi' } });
});

test.each([
  ['cpuManagerPolicyOptions: { full-pcpus-only: true }', { 'full-pcpus-only': 'true' }],
  ['cpuManagerPolicyOptions: { full-pcpus-only: yes }', { 'full-pcpus-only': 'true' }],
  ['topologyManagerPolicyOptions: { max-allowable-numa-nodes: 16 }', { 'max-allowable-numa-nodes': '16' }],
  ['reservedSystemCPUs: 0', '0'],
  ['reservedSystemCPUs: [0, 2-3]', '0,2-3'],
  ['cpuCFSQuota: "false"', false],
  ['cpuCFSQuota: off', false],
  ['featureGates: { MemoryQoS: "true" }', { MemoryQoS: true }],
  ['maxPods: "250"', 250],
  ['shutdownGracePeriod: 0', '0s'],
  ['futurePolicy: static', 'static'],
  ['cpuManagerPolicyOptions: { future-option: 1 }', { 'future-option': '1' }],
])('%s reaches the kubelet as %j', (line, value) => {
  expect(Object.values(settingsOf(line))).toEqual([value]);
});

test.each([
  [
    'cpuManagerPolcy: static',
    'job.yaml:2: the kubelet has no setting cpuManagerPolcy. Did you mean cpuManagerPolicy?',
  ],
  [
    'featureGates: { MemoryQoS:true }',
    'job.yaml:2: a key here has no value. Write `key: value`, with a space',
  ],
  ['cpuManagerPolicy=static', 'a key here has no value'],
  ['cpu-manager-policy: static', 'Did you mean cpuManagerPolicy?'],
  ['cpuManagerPolicy: ｓｔａｔｉｃ', 'Did you mean static?'],
  ['memoryManagerPolicy: static', 'Did you mean Static?'],
  ['cpuManagerPolicyOptions: { full-pcpu-only: true }', 'Did you mean full-pcpus-only?'],
  ['cpuManagerPolicyOptions: [full-pcpus-only]', 'cpuManagerPolicyOptions must be a mapping'],
  ['cpuManagerPolicyOptions: { full-pcpus-only: always }', 'full-pcpus-only must be true or false'],
  ['cpuManagerReconcilePeriod: 5', 'must be a duration with its unit'],
  ['kubeReserved: { memory: 1GB }', 'kubeReserved.memory must be a quantity like 500m or 1Gi, and is "1GB"'],
  ['maxPods: many', 'maxPods must be a number'],
])('%s is refused with what to write', async (line, message) => {
  expect(await refusalOf(() => settingsOf(line))).toMatch(message);
});
