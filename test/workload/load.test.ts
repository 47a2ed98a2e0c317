import { expect, test } from 'vitest';
import { builtInWorkloadNames } from '../../src/workload/load.js';
import { fillIn } from '../../src/workload/params.js';
import { load } from './fixtures.js';

const own = (text) => ({ 'own/workload.yaml': `name: own\n${text}`, 'own/main.c': '' });

test.each(builtInWorkloadNames())('the built-in %s loads and has owners', async (name) => {
  const workload = await load(`name: ${name}`);
  expect(workload.definition.name).toBe(name);
  expect(workload.owners).not.toEqual([]);
});

test("a job's keys win over a choice's sizes, which win over the definition's", async () => {
  const files = own(`image: a\nargs: [x]\nenv: { A: 1, B: 1 }\nmemory: 16Mi\ntimeout: 1m
params: { size: { default: s, choices: { s: {}, l: { memory: 32Mi, timeout: 2m } } } }`);
  expect(await load('path: own', files)).toMatchObject({ memoryBytes: 16 * 2 ** 20, args: ['x'] });
  expect(
    await load(
      '{ path: own/workload.yaml, params: { size: l }, timeout: 3m, env: { B: 2 }, command: [y] }',
      files,
    ),
  ).toMatchObject({
    memoryBytes: 32 * 2 ** 20,
    timeoutMs: 180_000,
    env: { A: '1', B: '2' },
    command: ['y'],
    args: undefined,
  });
});

test('an image with no definition is judged by its wall time', async () => {
  expect(await load('{ name: mine, image: alpine }')).toMatchObject({
    primary: 'wall_s',
    source: { kind: 'image' },
  });
});

test('a job can give a built-in another source and keep its metrics', async () => {
  expect(await load('{ name: npb-cg, image: mine }')).toMatchObject({
    primary: 'time_s',
    source: { reference: 'mine' },
  });
});

test.each([
  ['name: npb-gc', {}, /job.yaml:3: npb-gc is not a built-in/],
  ['cpus: 1', {}, /job.yaml:3: this workload has no name/],
  ['path: own', {}, /job.yaml:3: there is no .*own.workload.yaml/],
  [['name: npb-cg', 'name: npb-cg'], {}, /job.yaml:4: npb-cg is listed twice/],
  ['{ name: npb-cg, params: { clas: A } }', {}, /has no parameter clas/],
  ['{ name: npb-cg, params: { class: Z } }', {}, /has no class "Z"/],
  ['{ name: wide-deep, params: { data: job.yaml } }', {}, /job.yaml is not a folder/],
  ['{ name: a, image: a, rootfs: . }', {}, /image and rootfs each say what to run/],
  ['{ name: a, image: ./a.tar }', {}, /job.yaml:3: "..a.tar" is not an image reference/],
  ['{ name: a, archive: . }', {}, /is not a file/],
  ['{ name: a, rootfs: job.yaml }', {}, /is not a folder/],
  ['{ name: a, image: a, files: { /a: gone } }', {}, /gone does not exist/],
  ['{ name: a, binary: a }', { a: '#!/bin/sh\n' }, /job.yaml:3: .*a is a script/],
  ['{ name: a, binary: a }', { a: '' }, /is not a 64-bit Linux program/],
  ['path: own', own(''), /workload.yaml:1: nothing says what to run/],
  [
    'path: own',
    own('build:\n  sources:\n  - main.c\n  - gone.c'),
    /workload.yaml:5: .*gone.c does not exist/,
  ],
  ['path: own', own('image: a\nprimary: time_s'), /workload.yaml:3: there is no metric time_s/],
  ['path: own', own('image: a\nparams: { size: {} }'), /own needs the parameter size/],
  [
    'path: own',
    own("image: a\nargs: ['{{sizes}}']\nparams: { size: { default: 1 } }"),
    /:3: there is no parameter sizes/,
  ],
  [
    'path: own',
    own('image: a\nmetrics: { wall_s: { unit: s } }'),
    /:3: nodebench measures a metric of this name itself: wall_s/,
  ],
  [
    'path: own',
    own("image: a\nmetrics: { a_s: { unit: s, pattern: 'took (?:.+)' } }"),
    /:3: metrics.a_s.pattern cannot be/,
  ],
  [
    'path: own',
    own("image: a\nmetrics: { a_s: { unit: s, pattern: '(' } }"),
    /:3: metrics.a_s.pattern cannot be/,
  ],
])('%s is refused with its line (case %#)', async (entries, files, message) => {
  await expect(load(entries, files)).rejects.toMatchObject({
    code: 'input',
    message: expect.stringMatching(message),
  });
});

test('a number parameter reaches the program plainly, however it was written', async () => {
  expect((await load('name: wide-deep\n    params: { steps: 1e3 }')).params.steps).toBe('1000');
});

test("a parameter's value is put in once, as it is", () => {
  expect(fillIn('{{a}} {{ b }} {{.Name}} {{constructor}}', { a: '$& {{b}}', b: '' })).toBe(
    '$& {{b}}  {{.Name}} {{constructor}}',
  );
});
