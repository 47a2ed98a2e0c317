import { expect, test } from 'vitest';
import { providerOptionsOf } from '../../../src/experiment/target.js';
import { chooseNodes, nameOf } from '../../../src/provider/kubeconfig/choose-nodes.js';
import { requestedMillicores } from '../../../src/provider/kubeconfig/read-nodes.js';
import { refusalOf } from '../../support/plans.js';
import { jobOf } from './fixtures.js';

function node(name, pool, { spec = {}, ready = 'True', ...info } = {}) {
  return {
    metadata: { name, labels: { pool } },
    spec,
    status: {
      conditions: [{ type: 'Ready', status: ready }],
      nodeInfo: { operatingSystem: 'linux', architecture: 'amd64', ...info },
    },
  };
}

const NODES = [
  node('s3', 'static'),
  node('s2', 'static', { spec: { taints: [{ key: 'bench', effect: 'NoSchedule' }] } }),
  node('s1', 'static', { ready: 'Unknown' }),
  node('n1', 'none'),
  node('arm', 'arm', { architecture: 'arm64' }),
  node('x1', 'broken', { spec: { unschedulable: true } }),
  node('x2', 'broken', { spec: { taints: [{ key: 'gpu', effect: 'NoExecute' }] } }),
  node('x3', 'broken', { operatingSystem: 'windows' }),
];

function choose(...pools) {
  const variants = pools.map((pool, index) => ({ name: `v${index}`, nodeSelector: pool && { pool } }));
  return chooseNodes(providerOptionsOf(jobOf({ variants })), NODES).map(nameOf);
}

test('each variant gets the first usable node by name that its selector matches', () => {
  expect(choose('none', 'static')).toEqual(['n1', 's2']);
});

test.each([
  [[undefined], 'needs a nodeSelector, since the cluster has 8 nodes'],
  [['none', 'fast'], 'no node matches variant v1'],
  [['broken'], 'x1 is cordoned, x2 has the NoExecute taint gpu, x3 does not run Linux'],
  [['none', 'arm'], "node arm is arm64 and the baseline's is amd64"],
])('the pools %j are refused', async (pools, message) => {
  expect(await refusalOf(() => choose(...pools))).toContain(message);
});

const asking = (cpu, restartPolicy?) => ({ resources: { requests: { cpu } }, restartPolicy });

test.each([
  [{ spec: { containers: [asking('1'), asking('250m'), {}] } }, 1250],
  [{ spec: { containers: [asking('1')] }, status: { phase: 'Succeeded' } }, 0],
  [{ spec: { containers: [asking('100m')], initContainers: [asking('50m', 'Always'), asking('2')] } }, 2050],
  [
    {
      spec: {
        containers: [asking('1')],
        initContainers: [asking('50m', 'Always')],
        overhead: { cpu: '10m' },
      },
    },
    1060,
  ],
  [{ spec: { containers: [asking('1')], resources: { requests: { cpu: '3' } } } }, 3000],
])("another pod's request is counted as the kubelet counts it (%#)", (pod, millicores) => {
  expect(requestedMillicores(pod)).toBe(millicores);
});
