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
  ['a separator at its end', `${CLEAN}---\n`],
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

test('numbers and truth values that stand for text are kept as they were written', () => {
  const [entry] = parse(
    `${CLEAN}    args: [1.10, 0755, 0x1F, 1e3]\n    env: { PYTHON: 3.10, DEBUG: True }\n    params: { v: 2.0 }\n    cpus: 1.0`,
  ).spec.workloads;
  expect(entry).toMatchObject({
    args: ['1.10', '0755', '0x1F', '1e3'],
    env: { PYTHON: '3.10', DEBUG: 'True' },
    params: { v: '2.0' },
    cpus: '1',
  });
});

test.each([
  ['limits: { cpu: 2 }', 'Write `resources: { requests'],
  ['initContainers: [{ name: setup }]', /unknown key "initContainers".*`manifest`/],
  ['sidecars: [{ name: agent }]', /unknown key "sidecars".*`manifest`/],
  ['spec: { resources: { limits: { cpu: 2 } } }', 'under `pod`'],
])("a pod manifest's %s is refused with its right place", async (line, message) => {
  expect(await refusalOf(() => parse(`${CLEAN}    ${line}`))).toMatch(message);
});

test.each([
  [`${CLEAN}round: 3\n`, 'job.yaml:8: unknown key "round". Did you mean rounds?'],
  [`${CLEAN}    cpu: 1\n`, 'job.yaml:8: unknown key "cpu" in workloads[0]. Did you mean cpus?'],
  [`${CLEAN}rounds: many\n`, 'job.yaml:8: rounds must be a number, and is "many".'],
  [`${CLEAN}rounds: '10'\n`, 'rounds must be a number, and is "10". Remove the quotes.'],
  [`${CLEAN}description:\n`, 'description must be text, and is empty. Give it a value, or remove it.'],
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
  [`${CLEAN}---\n${CLEAN}`, 'job.yaml:8: the file holds several documents.'],
  [`${CLEAN}    args: [*.txt]`, /job\.yaml:8: .*Quote text that starts with \*/],
  [`${CLEAN}    env: { <<: 5 }`, 'a merge key (<<) is given something other than a mapping'],
  ['variants: [{ name: a }]', 'job.yaml:1: workloads is missing.'],
  ['workloads: [{ name: a }]', /variants is missing.*like `variants: \[/s],
  ['', 'job.yaml:1: the file must be a mapping of keys to values, and is empty.'],
])('a mistake is named with its line and its fix (%#)', async (text, message) => {
  expect(await refusalOf(() => parse(text))).toMatch(message);
});

test('a job that is not UTF-8 is refused', async () => {
  expect(await refusalOf(() => load(Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')))).toMatch(
    'is not UTF-8 text. Save it as UTF-8.',
  );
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
