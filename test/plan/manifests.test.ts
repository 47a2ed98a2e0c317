import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadJob } from '../../src/job/load.js';
import { makePlan } from '../../src/plan/plan.js';
import { localProvider } from '../../src/provider/local.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { DEPLOYMENT } from '../support/deployment.js';
import { folderWith } from '../support/folder.js';
import { NONE, STATIC } from '../support/node.js';
import { machineWith, podsIn, refusalOf } from '../support/plans.js';

async function planWith(manifest, entry = {}, job = {}) {
  const workloads = [{ name: 'app', manifest: 'app.yaml', ...entry }];
  const folder = folderWith({
    'app.yaml': manifest,
    'job.yaml': { variants: [NONE, STATIC], scenarios: ['alone'], workloads, ...job },
  });
  const loaded = await loadJob(join(folder, 'job.yaml'));
  const input = { job: loaded, workloads: await loadWorkloads(loaded), machine: machineWith({ cpus: 8 }) };
  return makePlan({ ...input, provider: localProvider, seed: 1 });
}

const container = (name, resources?, rest?) => ({ name, image: 'example.com/app:1', resources, ...rest });
const limits = (cpu, memory = '200Mi') => ({ limits: { cpu, memory } });
const APP = container('app', limits(2));
const podOf = (spec) =>
  stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'app' },
    spec: { containers: [APP], ...spec },
  });
const exclusiveIn = (plan) =>
  Object.fromEntries(
    Object.entries(podsIn(plan, 1)[0].probed).map(([name, { exclusiveCpus }]) => [name, exclusiveCpus]),
  );

describe('under the static policy', () => {
  const sidecar = (resources) => container('agent', resources, { restartPolicy: 'Always' });

  test.for([
    ['limits alone', {}, { app: 2 }],
    ['an init container', { initContainers: [container('setup', limits(1))] }, { setup: 1, app: 2 }],
    ['a sidecar of whole CPUs', { initContainers: [sidecar(limits(1))] }, { agent: 1, app: 2 }],
    [
      'a small second container',
      { containers: [APP, container('logs', limits('100m'))] },
      { app: 2, logs: 0 },
    ],
  ])('a Guaranteed pod with %s is pinned by container', async ([, spec, expected]) => {
    expect(exclusiveIn(await planWith(podOf(spec), { container: 'app' }))).toEqual(expected);
  });

  test.for([
    [
      { containers: [container('app', { limits: { cpu: 2 } })] },
      'Burstable: container app has no memory limit',
    ],
    [{ containers: [container('app')] }, 'BestEffort'],
    [{ initContainers: [container('setup')] }, 'container setup has no cpu limit'],
    [
      { initContainers: [sidecar({ requests: { cpu: '100m' }, ...limits('200m') })] },
      'container agent requests less cpu than its limit',
    ],
    [{ resources: limits(2, '1Gi') }, 'skips a pod that has pod-level resources'],
  ])('a pod that it would leave unpinned is refused, unless that is expected: %#', async ([spec, cause]) => {
    expect(await refusalOf(() => planWith(podOf(spec)))).toContain(cause);
    expect(exclusiveIn(await planWith(podOf(spec), { expect: 'shared' })).app).toBe(0);
  });
});

test("a container without a limit gets its pod's quota, and an older kubelet's silence is refused", async () => {
  const manifest = podOf({ resources: limits('1500m'), containers: [container('app')] });
  const plan = await planWith(manifest, {}, { variants: [NONE] });
  expect(podsIn(plan)[0].probed.app.quota).toEqual({ cpus: 1.5, periodMs: 100 });
  expect(await refusalOf(() => planWith(manifest, {}, { variants: [NONE], kubernetes: '1.33' }))).toContain(
    'ignores pod-level resources',
  );
});

test.for([
  ['Job', 'batch/v1', (template) => ({ template })],
  ['CronJob', 'batch/v1', (template) => ({ jobTemplate: { spec: { template } } })],
  ['StatefulSet', 'apps/v1', (template) => ({ template })],
  ['Rollout', 'argoproj.io/v1alpha1', (template) => ({ template })],
])("a %s's template is found", async ([kind, apiVersion, specOf]) => {
  const spec = specOf({ spec: { containers: [APP] } });
  const plan = await planWith(stringify({ apiVersion, kind, metadata: { name: 'x' }, spec }));
  expect(exclusiveIn(plan)).toEqual({ app: 2 });
});

test('of several containers, the measured one is named and never guessed', async () => {
  const measuredIn = async (manifest, entry?) =>
    podsIn(await planWith(manifest, { expect: 'shared', ...entry }, { variants: [NONE] }))[0].program
      .container;
  const proxied = podOf({ containers: [container('proxy', limits(1)), APP] });
  expect(await refusalOf(() => planWith(proxied))).toMatch(/2 containers: proxy, app.*`container`/s);
  expect(await measuredIn(proxied, { container: 'app' })).toBe('app');
  const annotated = DEPLOYMENT.replace('default-container: web', 'default-container: logs');
  expect(await measuredIn(annotated)).toBe('logs');
  expect(await measuredIn(annotated, { container: 'web' })).toBe('web');
});

test('all that is not honoured is named', async () => {
  const ingress = '---\n{ apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: { name: door } }\n';
  const { warnings } = await planWith(DEPLOYMENT + ingress);
  expect(warnings.find(({ code }) => code === 'pod-adapted').message).toMatch(
    /one pod runs, not 3; Ingress.*door is not applied; nodeSelector left out.*volume www is in memory/,
  );
  expect(warnings.map(({ code }) => code)).toContain('may-never-end');
});

test.for([
  [
    'readinessProbe:',
    'readinesProbe:',
    'readinesProbe',
    /no field readinesProbe.*Did you mean readinessProbe/,
  ],
  ['cpu: 1,', 'cpu: 500M,', '500M', /500M is no amount of cpu/],
  ['port: 8080, path', 'port: http, path', 'port: http', /no port named http/],
  ['runAsUser: 1000', 'runAsUser: {{ .Values.user }}', 'Values', /render a chart/],
  ['cpu: 1,', 'cpu: one,', 'cpu: one', /one is no amount of cpu/],
  ['memory: 64Mi', 'memory: 64m', 'memory: 64m', /64m is no amount of memory/],
  ['key: word }', 'key: wort }', 'wort', /Secret login has no key wort/],
  ['configMap: { name: site }', 'configMap: { name: gone }', 'gone', /needs ConfigMap gone/],
  ['[{ name: www, mountPath', '[{ name: wwww, mountPath', 'wwww', /no volume wwww/],
  ['emptyDir: {}', 'nfs: { server: x, path: / }', 'nfs', /needs a driver for nfs/],
  ['runAsUser: 1000', 'runAsUser: bob', 'bob', /runAsUser must be a number/],
  ['name: logs', 'name: web # again', 'again', /two containers are named web/],
])('%s mistyped as %s gets its file, line and cause', async ([right, wrong, mark, cause]) => {
  const text = DEPLOYMENT.replace(right, wrong);
  const refusal = await refusalOf(() => planWith(text));
  expect(refusal).toContain(`app.yaml:${text.split('\n').findIndex((line) => line.includes(mark)) + 1}:`);
  expect(refusal).toMatch(cause);
});

test('a manifest saved on Windows plans the same', async () => {
  const windows = `\uFEFF${DEPLOYMENT.replaceAll('\n', '\r\n')}`;
  expect(podsIn(await planWith(windows))).toEqual(podsIn(await planWith(DEPLOYMENT)));
});

test('an entry of `images` that no pod uses is refused as the typo it is', async () => {
  const images = { 'example.com/shop:2': { rootfs: '.' } };
  expect(await refusalOf(() => planWith(DEPLOYMENT, {}, { images }))).toMatch(/no pod uses.*shop:1/);
});

describe('the pod as the variant', () => {
  const variants = [
    NONE,
    { name: 'free', kubelet: NONE.kubelet, resources: { limits: { cpu: null } } },
    {
      name: 'filtered',
      kubelet: NONE.kubelet,
      pod: { securityContext: { seccompProfile: { type: 'RuntimeDefault' } } },
    },
  ];

  test('each changes only what it says, is held to it, and shares the node', async () => {
    const manifest = podOf({ containers: [container('app', { requests: { cpu: 1 }, ...limits(2) })] });
    const plan = await planWith(manifest, {}, { variants });
    expect([0, 1, 2].map((index) => podsIn(plan, index)[0].probed.app)).toMatchObject([
      { quota: { cpus: 2 }, seccomp: false },
      { quota: null, seccomp: false },
      { quota: { cpus: 2 }, seccomp: true },
    ]);
    expect(podsIn(plan, 1)[0].spec.containers[0].resources).toEqual({
      requests: { cpu: '1' },
      limits: { memory: '200Mi' },
    });
    expect(new Set(plan.experiment.variants.map(({ node }) => JSON.stringify(node))).size).toBe(1);
  });

  test.for([{ resources: { limits: { cpu: '2000m' } } }, { pod: { runtimeClassName: 'gvisor' } }])(
    'a variant that would change nothing is refused: %j',
    async (keys) => {
      const job = { variants: [{ name: 'a' }, { name: 'b', ...keys }] };
      expect(await refusalOf(() => planWith(podOf({}), {}, job))).toContain('a and b would run the same pod');
    },
  );

  test.for([
    [{}, 'request-follows-limit'],
    [{ resources: { requests: { cpu: 1 } }, threads: 2 }, 'limit-above-threads'],
    [{ resources: { requests: { cpu: 1 } }, threads: 3 }, undefined],
  ])('removing the limit of %j warns of %s', async ([entry, code]) => {
    const { warnings } = await planWith(podOf({}), entry, { variants: variants.slice(0, 2) });
    expect(warnings[0]?.code).toBe(code);
  });

  test('a limit below the request is blamed on the variant', async () => {
    const low = { name: 'low', resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } };
    expect(await refusalOf(() => planWith(podOf({}), {}, { variants: [NONE, low] }))).toMatch(
      /job\.yaml:\d+: .*requests 2 of cpu, above its limit of 1/,
    );
  });
});

test.for([
  [
    { primary: 'wall_s', load: { image: 'example.com/load:1', args: ['{{server}}'] } },
    'nothing tells when app is ready',
  ],
  [
    { port: 80, primary: 'wall_s', load: { image: 'example.com/load:1', args: ['localhost'] } },
    'not told where its server is',
  ],
  [
    { port: 80, load: { image: 'example.com/load:1', args: ['{{server}}'] } },
    'only the run time of this load',
  ],
  [{ port: 80, duration: '1s', load: { name: 'http-load' } }, 'ends when the load does'],
])('a server and load that cannot meet, or be judged, are refused: %#', async ([entry, cause]) => {
  expect(await refusalOf(() => planWith(podOf({}), entry))).toContain(cause);
});

test('a rate is better high unless the job says otherwise', async () => {
  const metrics = {
    served: { unit: 'requests/s' },
    errors_per_s: { unit: '1/s' },
    told: { unit: 'ops/s', better: 'lower' },
    score: { unit: 'points' },
  };
  const [workload] = (await planWith(podOf({}), { metrics })).workloads;
  expect(Object.keys(metrics).map((name) => workload.metrics[name].better)).toEqual([
    'higher',
    'lower',
    'lower',
    'lower',
  ]);
});
