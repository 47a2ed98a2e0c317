import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { loadJob } from '../../src/job/load.js';
import { secretHider } from '../../src/base/secret-hider.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { digestWithObjects } from '../../src/workload/objects.js';
import { folderWith } from '../support/folder.js';
import { planOf, refusalOf } from '../support/plans.js';

afterEach(() => vi.unstubAllEnvs());

async function objectsOf(entry, files = {}) {
  const job = { variants: [{ name: 'a' }], workloads: [{ name: 'npb-cg', ...entry }] };
  const folder = folderWith({ 'job.yaml': job, ...files });
  return (await loadWorkloads(await loadJob(join(folder, 'job.yaml')))).listed[0].workload.objects;
}

const hiderOf = (...values) =>
  secretHider(values.map((value) => ({ kind: 'Secret', metadata: {}, data: { key: btoa(value) } })));

test("a job's object replaces its namesake in workload.yaml, and each file is found beside its own listing", async () => {
  const listing = (file) => ({ mountPath: '/etc/a', data: { conf: { file } } });
  const objects = await objectsOf(
    { path: 'own', configMaps: { replaced: listing('x') } },
    {
      'own/workload.yaml': {
        name: 'own',
        image: 'a',
        configMaps: { kept: listing('x'), replaced: listing('absent') },
      },
      'own/x': 'from the workload',
      x: 'from the job',
    },
  );
  expect(objects.map((object) => `${object.name} ${object.values.conf.toString()}`)).toEqual([
    'kept from the workload',
    'replaced from the job',
  ]);
});

test("a variable drops an editor's mark and line break, and a mounted file keeps every byte", async () => {
  const data = { TOKEN: { file: 'token' } };
  const objects = await objectsOf(
    { secrets: { variable: { data }, mounted: { mountPath: '/s', data } } },
    { token: '\ufeffhunter2\r\n' },
  );
  expect(objects.map((object) => object.values.TOKEN.toString())).toEqual(['hunter2', '\ufeffhunter2\r\n']);
});

test("a ConfigMap's values are part of the workload's digest, and a Secret's are not", async () => {
  const digest = async (key, text) =>
    digestWithObjects(
      'sha256:0',
      await objectsOf({ [key]: { a: { data: { A: { file: 'f' } } } } }, { f: text }),
    );
  expect(await digest('configMaps', 'one')).not.toBe(await digest('configMaps', 'two'));
  expect(await digest('secrets', 'one')).toBe(await digest('secrets', 'two'));
});

test.for([
  [{ A: 'hunter2' }, /a job must not hold the value/],
  [{ A: { value: 'hunter2' } }, /Write \{ file: PATH \} or \{ env: NAME \}/],
  ['hunter2', /must be a mapping/],
  [{ A: { env: 'NODEBENCH_EMPTY' } }, /NODEBENCH_EMPTY is empty or not set/],
  [{ A: { file: 'absent' } }, /absent does not exist/],
  [{ A: { file: 'binary' } }, /not UTF-8 text.* Add a mountPath/],
  [{ 'a-b': { file: 'half' } }, /not a name for an environment variable/],
  [{ A: { file: 'half' }, B: { file: 'half' } }, /past the limit of 1 MiB/],
])('the Secret data %j is refused without quoting a value', async ([data, reason]) => {
  vi.stubEnv('NODEBENCH_EMPTY', '');
  const files = { binary: Buffer.from([255, 0]), half: 'x'.repeat(2 ** 19 + 1) };
  const refusal = await refusalOf(() => objectsOf({ secrets: { login: { data } } }, files));
  expect(refusal).toMatch(reason);
  expect(refusal).not.toContain('hunter2');
});

test('objects are refused where no pod would get them', async () => {
  const configMaps = { a: { data: { A: 1 } } };
  const processes = { name: 'process', capabilities: { kubernetes: false, configuresKubelet: true } };
  expect(
    await refusalOf(() => planOf({ workloads: [{ name: 'npb-cg', configMaps }] }, undefined, processes)),
  ).toMatch(/needs a pod/);
  expect(await refusalOf(() => objectsOf({ name: 'pod-startup', configMaps }))).toMatch(/idle pods/);
});

test('a value is hidden when whole, cut short or quoted, and the text around it is kept', () => {
  const hide = hiderOf('first line of key\nsecond line of key\n', 'pin7');
  expect(hide('pin7 is pin7.')).toBe('(hidden) is (hidden).');
  expect(hide('bad: second line o')).toBe('bad: (hidden)');
  expect(hide(JSON.stringify('first line of key\nsecond line of key'))).toBe('"(hidden)\\n(hidden)"');
  const token = fc.stringMatching(/^[A-Z0-9]{1,40}$/);
  fc.assert(
    fc.property(token, token, (a, b) => hiderOf(a, b)(`x ${a} y ${b}`) === 'x (hidden) y (hidden)'),
    { seed: 1 },
  );
});
