import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { renderObjects } from '../../src/plan/render-objects.js';
import { renderPlan } from '../../src/plan/render.js';
import { daemonSet, objectOf, planWithAddons, SECRET, SECRET_VALUE, yamlOf } from '../support/addons.js';
import { nodebench } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { NONE, STATIC } from '../support/node.js';
import { millicoresOf, podsIn, refusalOf } from '../support/plans.js';

const AGENT = { name: 'agent', manifests: 'agent.yaml', version: '1.0' };
const WITH_AND_WITHOUT = { addons: [], variants: [{ name: 'without' }, { name: 'with', addons: [AGENT] }] };

const requesting = (requests) => ({ resources: { requests } });
const planOfAgent = (agent, keys = {}) => planWithAddons(keys, { 'agent.yaml': agent });
const warningsOf = async (...args) => (await planOfAgent(...args)).warnings.map(({ code }) => code);

test("the aggressor leaves room for the add-on's requests, also in the variant without it", async () => {
  const aggressorBeside = async (agent) =>
    millicoresOf(podsIn(await planOfAgent(agent, WITH_AND_WITHOUT), 0, 1)[1]);
  const init = (cpu, more) => ({ name: 'init', image: 'busybox', ...requesting({ cpu }), ...more });
  expect(await aggressorBeside(daemonSet())).toBe(1000);
  expect(await aggressorBeside(daemonSet({ resources: { limits: { cpu: 0.25 } } }))).toBe(750);
  const sidecar = init('50m', { restartPolicy: 'Always' });
  expect(await aggressorBeside(daemonSet(requesting({ cpu: '100m' }), { initContainers: [sidecar] }))).toBe(
    850,
  );
  expect(
    await aggressorBeside(
      daemonSet(requesting({ cpu: '100m' }), { initContainers: [sidecar, init('300m')] }),
    ),
  ).toBe(650);
  const spec = { ...daemonSet(requesting({ cpu: '100m' })).spec, replicas: 3 };
  expect(await aggressorBeside(objectOf('apps/v1', 'Deployment', 'agent', { spec }))).toBe(700);
});

test.each([
  [{ cpu: '1500m' }, /npb-cg cannot fit: .* leaves 1500m for pods, after its add-ons' 1500m/],
  [{ memory: '8Gi' }, /npb-cg cannot fit: .* beside its add-ons/],
])('a workload that does not fit beside an add-on that requests %j is refused', async (requests, message) => {
  expect(await refusalOf(() => planOfAgent(daemonSet(requesting(requests))))).toMatch(message);
});

test('an add-on that would get exclusive CPUs is refused under the static policy alone', async () => {
  const guaranteed = (cpu) => daemonSet({ resources: { limits: { cpu, memory: '64Mi' } } });
  const keys = { scenarios: ['alone'] };
  expect(await refusalOf(() => planOfAgent(guaranteed(1), keys))).toMatch(
    /job.yaml:\d+: add-on agent would take CPUs out of the shared pool under variant static/,
  );
  expect(
    (await planOfAgent(guaranteed(1), { ...keys, variants: [NONE] })).experiment.variants[0].node.addons
      .millicores,
  ).toBe(1000);
  expect((await planOfAgent(guaranteed('500m'), keys)).experiment.variants[1].node.addons.millicores).toBe(
    500,
  );
});

test("an init container counts in an add-on's QoS class", async () => {
  const fixed = { resources: { limits: { cpu: 1, memory: '64Mi' } } };
  const withInit = (init) =>
    planOfAgent(daemonSet(fixed, { initContainers: [{ name: 'init', image: 'busybox', ...init }] }), {
      scenarios: ['alone'],
    });
  expect((await withInit({})).experiment.variants[1].node.addons.addons[0].takesExclusiveCpus).toBe(false);
  expect(await refusalOf(() => withInit(fixed))).toMatch('would take CPUs out of the shared pool');
});

test('a channel that changes an add-on along with the release is warned of, until it is pinned', async () => {
  const versions = [
    { version: '1.4.2', kubernetes: '>=1.30', manifests: 'agent.yaml' },
    { version: '2.0.0', kubernetes: '>=1.34', manifests: 'agent.yaml' },
  ];
  const variants = ['1.32.3', '1.34.3'].map((kubernetes) => ({ name: `v${kubernetes}`, kubernetes }));
  const warningsWith = async (pin) =>
    (
      await planWithAddons(
        { variants, addons: [{ name: 'agent', channel: 'channel.yaml', ...pin }] },
        { 'agent.yaml': daemonSet(), 'channel.yaml': { versions } },
      )
    ).warnings.map(({ message }) => message);
  expect(await warningsWith({})).toEqual([
    expect.stringContaining('changes add-on agent from 1.4.2 to 2.0.0'),
  ]);
  expect(await warningsWith({ version: '1.4.2' })).toEqual([]);
});

test('the plan warns of an add-on that can change the host, and of waiting for the CPU manager', async () => {
  const mounting = (path, readOnly) =>
    daemonSet(
      { volumeMounts: [{ name: 'v', mountPath: '/v', readOnly }] },
      { volumes: [{ name: 'v', hostPath: { path } }] },
    );
  const keys = { kubelet: { cpuManagerReconcilePeriod: '1s' } };
  expect(await warningsOf(mounting('/sys'), keys)).toEqual(['addon-reaches-host']);
  expect(await warningsOf(daemonSet({ securityContext: { privileged: true } }), keys)).toEqual([
    'addon-reaches-host',
  ]);
  expect(await warningsOf(mounting('/sys', true), keys)).toEqual([]);
  expect(await warningsOf(mounting('/var/lib/kubelet/device-plugins'))).toEqual(['addon-reconcile-wait']);
});

test('the plan shows an add-on as the difference between variants', async () => {
  expect(renderPlan(await planWithAddons(WITH_AND_WITHOUT))).toContain(
    '  without: add-on agent: absent\n  with: add-on agent: 1.0 (',
  );
});

test('rendering prints every object once and every image, and no value of a Secret', async () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(SECRET) };
  const exported = { ...SECRET, metadata: { name: 'copy', annotations }, data: { key: btoa(SECRET_VALUE) } };
  const keys = { ...WITH_AND_WITHOUT, addonImages: { mirrors: { 'example.test': 'mirror.test' } } };
  const agent = daemonSet({ args: ['on'] });
  const text = renderObjects(
    await planOfAgent(yamlOf(agent, SECRET, exported).replace('- on', '- "on"'), keys),
  );
  const objects = parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
  expect(objects.map(({ kind }) => kind).join(' ')).toBe('Namespace Pod Pod Pod Secret Secret DaemonSet');
  expect(objects.at(-1).spec.template.spec.containers).toMatchObject([
    { args: ['on'], imagePullPolicy: 'Never' },
  ]);
  expect(text).toContain(
    '#   example.test/agent:1: pulled from mirror.test/agent:1\n#   <image of npb-cg>: built from',
  );
  expect(text).toMatch(/# Add-on agent \(1.0\), from \S+agent.yaml:1; in with\n/);
  expect(text).toMatch(/password: \(hidden:[\da-f]{5}\)/);
  expect(text).not.toContain(SECRET_VALUE);
  expect(text).not.toContain(btoa(SECRET_VALUE));
});

test("rendering shows a workload's Secret without its value", async () => {
  const workloads = [{ name: 'npb-cg', secrets: { login: { data: { PASSWORD: { file: 'password' } } } } }];
  const text = renderObjects(await planWithAddons({ workloads }, { password: SECRET_VALUE }));
  expect(text).toMatch(/PASSWORD: \(hidden:[\da-f]{5}\)/);
  expect(text).not.toContain(btoa(SECRET_VALUE));
});

test('plan --render needs no cluster, and a provider that cannot apply add-ons refuses them', async () => {
  const job = { variants: [NONE, STATIC], workloads: [{ name: 'npb-cg', cpus: 1 }], addons: [AGENT] };
  const path = join(folderWith({ 'job.yaml': job, 'agent.yaml': daemonSet() }), 'job.yaml');
  expect(await nodebench(['plan', path, '--render'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('kind: DaemonSet'),
  });
  expect(await nodebench(['plan', path, '--provider', 'process'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('the process provider cannot apply add-ons'),
  });
});
