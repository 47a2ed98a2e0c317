import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kubeletSettingsOf } from '../../src/job/kubelet-settings.js';
import { loadJob, parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { folderWith } from '../support/folder.js';
import { refusalOf } from '../support/plans.js';

const CLEAN = `variants:
  - name: none
  - name: static
    kubelet:
      cpuManagerPolicy: static
workloads:
  - name: npb-cg
`;

const parse = (text, overrides?) => parseJob(new YamlFile('job.yaml', text), overrides);
const load = (content) => loadJob(join(folderWith({ 'job.yaml': content }), 'job.yaml'));

test('everything but variants and workloads has a default', () => {
  expect(parse(CLEAN).spec).toMatchObject({
    name: 'job',
    target: { provider: 'local' },
    kubernetes: '1.34.3',
    scenarios: ['alone', 'aggressor'],
  });
});

test.each([
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a byte order mark', `\uFEFF${CLEAN}`],
  ['document markers', `---\n${CLEAN}...\n`],
  ['JSON', JSON.stringify(new YamlFile('job.yaml', CLEAN).data, null, '\t')],
])('a job saved with %s reads like the clean one', async (_, text) => {
  expect((await load(text)).spec).toEqual(parse(CLEAN).spec);
});

test('an unquoted 1.30 stays 1.30', () => {
  const { spec } = parse(
    `kubernetes: 1.30\nvariants: [{ name: 1.30, kubernetes: v1.30.2 }]\nworkloads: [{ name: npb-cg }]`,
  );
  expect([spec.kubernetes, spec.variants[0].name, spec.variants[0].kubernetes]).toEqual([
    '1.30',
    '1.30',
    '1.30.2',
  ]);
});

test('values that the kubelet wants as text become text, over the settings for all variants', () => {
  const job = parse(`kubelet: { kubeReserved: { cpu: 1, memory: 1Gi }, maxPods: 5 }
variants: [{ name: a, kubelet: { reservedSystemCPUs: 0, kubeReserved: { cpu: 2 }, maxPods: null, cpuManagerPolicyOptions: { full-pcpus-only: true } } }]
workloads: [{ name: npb-cg }]`);
  expect(kubeletSettingsOf(job, 0)).toEqual({
    reservedSystemCPUs: '0',
    kubeReserved: { cpu: '2', memory: '1Gi' },
    cpuManagerPolicyOptions: { 'full-pcpus-only': 'true' },
  });
});

test.each([
  [`${CLEAN}round: 3\n`, 'job.yaml:8: unknown key "round". Did you mean rounds?'],
  [`${CLEAN}    cpu: 1\n`, 'job.yaml:8: unknown key "cpu" in workloads[0]. Did you mean cpus?'],
  [`${CLEAN}rounds: many\n`, 'job.yaml:8: rounds must be a number, and is "many".'],
  [`${CLEAN}rounds: 0\n`, 'job.yaml:8: rounds must be at least 1, and is 0.'],
  [
    `${CLEAN}scenarios: [agressor]\n`,
    'job.yaml:8: scenarios[0] cannot be "agressor". Did you mean aggressor?',
  ],
  [`${CLEAN}target: { provider: locl }\n`, /job\.yaml:8: target\.provider cannot be "locl"\. .*local/],
  [`${CLEAN}    cpus: 1,5\n`, 'job.yaml:8: workloads[0].cpus cannot be "1,5". Write CPUs like'],
  [`${CLEAN}gate: { threshold: 5 }\n`, 'Write a percentage with its sign'],
  [CLEAN.replace('static', 'none'), 'job.yaml:3: none is listed twice.'],
  [CLEAN.replace('name: none', 'name: ../x'), 'job.yaml:2: variants[0].name cannot be "../x".'],
  [CLEAN.replace('    kubelet', '\tkubelet'), /job\.yaml:4: YAML syntax error: .*Indent with spaces/],
  [`${CLEAN}workloads: []\n`, /job\.yaml:8: YAML syntax error: .*unique/],
  [`\`\`\`yaml\n${CLEAN}\`\`\``, 'Markdown fences'],
  [`rounds:\u00a03\n${CLEAN}`, 'no-break spaces'],
  ['variants: [{ name: a }]', 'job.yaml:1: workloads is missing.'],
  ['', 'job.yaml:1: the file must be a mapping of keys to values, and is empty.'],
])('a mistake is named with its line and its fix (%#)', async (text, message) => {
  expect(await refusalOf(() => parse(text))).toMatch(message);
});

test.each([
  [
    'cpuManagerPolcy: static',
    'job.yaml:5: the kubelet has no setting cpuManagerPolcy. Did you mean cpuManagerPolicy?',
  ],
  ['cpu-manager-policy: static', 'Did you mean cpuManagerPolicy?'],
  ['memoryManagerPolicy: static', 'Did you mean Static?'],
])('the kubelet setting %j is taken for a slip', async (line, message) => {
  expect(
    await refusalOf(() => kubeletSettingsOf(parse(CLEAN.replace('cpuManagerPolicy: static', line)), 1)),
  ).toMatch(message);
});

test('a setting that we have never heard of passes through', () => {
  expect(kubeletSettingsOf(parse(CLEAN.replace('cpuManagerPolicy', 'futurePolicy')), 1)).toEqual({
    futurePolicy: 'static',
  });
});

const laughs = [
  'a0: &a0 [x, x]',
  ...Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
].join('\n');

test.each([
  ['size', `${CLEAN}# ${'x'.repeat(300_000)}`, 'larger than the limit of 256 KiB'],
  ['nesting', `a: ${'['.repeat(50)}${']'.repeat(50)}`, 'nested deeper than the limit of 32'],
  ['nesting, by far', `a: ${'['.repeat(50_000)}${']'.repeat(50_000)}`, 'nested deeper than the limit of 32'],
  ['nesting, through a loop', 'kubelet: &loop { a: *loop }', 'nested deeper than the limit of 32'],
  ['aliases', laughs, 'aliases may expand 1000 times'],
  ['encoding', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'is not UTF-8 text. Save it as UTF-8.'],
])('a file past the limit on %s is refused', async (_, content, message) => {
  expect(await refusalOf(() => load(content))).toMatch(message);
});

test('a name that is no file suggests the built-in job', async () => {
  expect(await refusalOf(() => loadJob('quik'))).toMatch('Did you mean quick?');
});

test('the command line overrides the file', () => {
  const { spec } = parse(`${CLEAN}rounds: 3`, {
    rounds: 5,
    provider: 'process',
    variants: [{ name: 'only' }],
  });
  expect(spec).toMatchObject({ rounds: 5, target: { provider: 'process' }, variants: [{ name: 'only' }] });
});

test('a mistake in a variant given from outside is not blamed on the file', async () => {
  const job = parse(CLEAN, {
    variants: [{ name: 'a' }, { name: 'b', kubelet: { cpuManagerPolicy: 'Static' } }],
  });
  expect(await refusalOf(() => kubeletSettingsOf(job, 1))).toMatch(/^variant b: cpuManagerPolicy cannot be/);
});

test('a damaged job is read or refused as input, never a crash', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'[]{}:-&*!|>"\'#\n\t a1'.split('')), maxLength: 6 });
  const outcomeOf = (text) => {
    try {
      return parse(text) && 'read';
    } catch (error) {
      return error.code === 'input' && error.message.startsWith('job.yaml') ? 'refused' : error;
    }
  };
  fc.assert(
    fc.property(fc.nat(CLEAN.length), fc.nat(8), junk, (at, removed, inserted) => {
      expect(outcomeOf(CLEAN.slice(0, at) + inserted + CLEAN.slice(at + removed))).toBeOneOf([
        'read',
        'refused',
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
