import { expect, test } from 'vitest';
import { MAX_MANIFEST_BYTES } from '../../src/job/manifests.js';
import { CRD, daemonSet, objectOf, planWithAddons, RBAC, SECRET, tuning, yamlOf } from '../support/addons.js';
import { EXCESSIVE_YAML } from '../support/excessive-yaml.js';
import { refusalOf } from '../support/plans.js';

const CHANNEL = {
  'addon/channel.yaml': {
    versions: [
      { version: '1.9.0', kubernetes: '>=1.29 <1.34', manifests: 'agent.yaml' },
      { version: '1.10.0', kubernetes: '1.33 - 1.34', manifests: 'agent.yaml' },
      { version: '2.0.0-rc.1', kubernetes: '>=1.33', manifests: 'agent.yaml' },
    ],
  },
  'addon/agent.yaml': daemonSet(),
};
const FROM_CHANNEL = { name: 'agent', channel: 'addon/channel.yaml' };

const setOf = async (keys, files) => (await planWithAddons(keys, files)).experiment.variants[0].node.addons;
const objectsOf = async (text) =>
  (await setOf({}, { 'agent.yaml': text })).manifests.map(({ object }) => object);
const versionsOf = ({ experiment }) =>
  experiment.variants.map(({ node }) => node.addons.addons.map(({ name, version }) => `${name} ${version}`));

test('objects are ordered after what they depend on, and one that two add-ons share is applied once', async () => {
  const namespace = objectOf('v1', 'Namespace', 'tools');
  const webhook = objectOf('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'check');
  const { manifests } = await setOf(
    { addons: ['agent', 'base'].map((name) => ({ name, manifests: `${name}.yaml` })) },
    {
      'agent.yaml': yamlOf(webhook, tuning(1), daemonSet(), SECRET, namespace),
      'base.yaml': yamlOf(...RBAC, namespace, CRD),
    },
  );
  expect(manifests.map(({ object }) => object.kind).join(' ')).toBe(
    'Namespace CustomResourceDefinition ClusterRoleBinding ClusterRole ServiceAccount Secret DaemonSet Tuning ValidatingWebhookConfiguration',
  );
});

test('a manifest gives the same objects however it was saved', async () => {
  const clean = yamlOf(SECRET, daemonSet());
  const exported = {
    ...SECRET,
    metadata: { ...SECRET.metadata, uid: '1', resourceVersion: '7' },
    status: {},
  };
  const expected = await objectsOf(clean);
  expect(await objectsOf(`\uFEFF---\n# Source: chart\n---\n${clean}---\n`.replaceAll('\n', '\r\n'))).toEqual(
    expected,
  );
  expect(
    await objectsOf(JSON.stringify({ kind: 'List', items: [exported, daemonSet()] }, null, '\t')),
  ).toEqual(expected);
  const { manifests } = await setOf(
    { addons: [{ name: 'agent', manifests: 'all' }] },
    {
      'all/a.yml': SECRET,
      'all/b.JSON': JSON.stringify(daemonSet()),
      'all/README.md': '# x',
      'all/._a.yml': '\0',
    },
  );
  expect(manifests.map(({ object }) => object)).toEqual(expected);
});

test('values are read as kubectl reads them', async () => {
  const [{ spec }] = await objectsOf(
    `${yamlOf(tuning(1))}spec: [0755, 0o17, yes, "yes", 2024-01-02, 1:30, ., e2, 0]`,
  );
  expect(spec).toEqual([493, 15, true, 'yes', '2024-01-02', '1:30', '.', 'e2', 0]);
});

test.each([
  ['a chart template', 'kind: Pod\nmetadata:\n  name: {{ .Name }\n', /agent.yaml:\d: YAML syntax error/],
  ['values for a chart', 'replicas: 2', /agent.yaml:1: this is not a Kubernetes object/],
  ['no objects', '# later\n', /agent.yaml holds no objects/],
  ['no name', '---\n---\napiVersion: v1\nkind: Pod\nmetadata: {}', /agent.yaml:3: metadata.name is missing/],
  ['a path as a name', objectOf('v1', 'ConfigMap', '../x'), /metadata.name cannot be "..\/x"/],
  ['no image', daemonSet({ image: undefined }), /containers\[0\].image is missing/],
  [
    'a wrong image',
    daemonSet({ image: 'https://x/y' }),
    /agent.yaml:1: "https:\/\/x\/y" is not an image reference/,
  ],
  [
    'a wrong request',
    daemonSet({ resources: { requests: { cpu: 'lots' } } }),
    /requests.cpu cannot be "lots"/,
  ],
  ['a CronJob', objectOf('batch/v1', 'CronJob', 'tick'), /CronJob tick would run during some trials/],
  ["the trials' namespace", daemonSet({}, {}, 'agent', 'nodebench'), /uses the namespace of the trial pods/],
  ['two meanings of one object', yamlOf(tuning(1), tuning(2)), /Tuning main is defined differently at \S+:1/],
  ['UTF-16', Buffer.from('\uFEFFkind: Pod', 'utf16le'), /not UTF-8 text/],
  ...EXCESSIVE_YAML,
  ['too many bytes', '#'.repeat(MAX_MANIFEST_BYTES + 1), /larger than the limit of 4 MiB/],
  ['too many objects', yamlOf(...Array(1001).fill(SECRET)), /1001 objects, past the limit of 1000/],
])('a manifest with %s is refused', async (_, content, message) => {
  expect(await refusalOf(() => objectsOf(content))).toMatch(message);
});

test.each([
  'stringData: { pin: 8675309 }',
  'data: { pin: 8675309! }',
  'stringData: { pin: *8675309 }',
  'data: "8675309"',
])('the refusal of a Secret with %s does not quote its value', async (line) => {
  const refusal = await refusalOf(() => objectsOf(`${yamlOf(objectOf('v1', 'Secret', 'login'))}${line}`));
  expect(refusal).toMatch(/agent.yaml:\d: /);
  expect(refusal).not.toContain('8675309');
});

test('a channel gives each variant the newest release for its Kubernetes, or the one that it pins', async () => {
  const variants = [
    { name: 'old', kubernetes: '1.32.3' },
    { name: 'minor', kubernetes: '1.34' },
    { name: 'both', kubernetes: '1.33.0-rc.1' },
    { name: 'pinned', addons: [{ name: 'agent', version: 'v2.0.0-rc.1' }] },
    { name: 'own', addons: [{ name: 'agent', manifests: 'agent.yaml' }] },
  ];
  expect(versionsOf(await planWithAddons({ addons: [FROM_CHANNEL], variants }, CHANNEL)).flat()).toEqual(
    ['1.9.0', '1.10.0', '1.10.0', '2.0.0-rc.1', 'unversioned'].map((version) => `agent ${version}`),
  );
});

test.each([
  [
    { addons: [{ ...FROM_CHANNEL, version: '1.9.0' }] },
    /agent 1.9.0 does not support Kubernetes 1.34.3\. .* offers 1.9.0 for >=1.29 <1.34;/,
  ],
  [{ addons: [{ ...FROM_CHANNEL, version: '3.0.0' }] }, /agent has no version 3.0.0/],
  [{ addons: [FROM_CHANNEL], kubernetes: '1.28.1' }, /agent has no version for Kubernetes 1.28.1/],
  [{ addons: [{ ...FROM_CHANNEL, version: 1.1 }] }, /Put it in quotes/],
  [{ addons: [{ name: 'agent' }] }, /needs either manifests or a channel/],
  [{ addons: [FROM_CHANNEL, FROM_CHANNEL] }, /agent is listed twice/],
  [{ addons: [{ name: 'agent', manifests: 'gone.yaml' }] }, /job.yaml:\d+: \S+gone.yaml does not exist/],
  [
    { variants: [{ name: 'a', addons: [{ name: 'agent', version: '2' }] }] },
    /would have the job's manifests/,
  ],
  [
    { addonImages: { archives: { 'example.test/agnet:1': 'agent.yaml' } } },
    /no add-on uses the image example.test\/agnet:1.*example.test\/agent:1/,
  ],
])('the job %j is refused', async (keys, message) => {
  expect(await refusalOf(() => planWithAddons(keys, CHANNEL))).toMatch(message);
});

test('an image comes from its archive, else from the mirror with the longest prefix, else from its own registry', async () => {
  const images = ['busybox', 'example.test/team/tool:1', 'example.test/teams:1', 'example.test:5000/tool:1'];
  const { addons } = await setOf({
    addons: [{ name: 'agent', manifests: 'agent.yaml', images }],
    addonImages: {
      archives: { 'example.test/agent:1': 'agent.yaml' },
      mirrors: { 'docker.io': 'm.test/hub/', 'example.test': 'm.test', 'example.test/team': 'n.test/t' },
    },
  });
  expect(addons[0].images.map(({ name, source }) => [name, source.reference ?? source.kind])).toEqual([
    ['example.test/agent:1', 'archive'],
    ['docker.io/library/busybox:latest', 'm.test/hub/library/busybox:latest'],
    ['example.test/team/tool:1', 'n.test/t/tool:1'],
    ['example.test/teams:1', 'm.test/teams:1'],
    ['example.test:5000/tool:1', 'example.test:5000/tool:1'],
  ]);
});
