import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { initCommand } from '../../src/cli/init.js';
import { parseOutput } from '../../src/workload/output.js';
import { prepareProgram } from '../../src/workload/prepare.js';
import { runCommands } from '../support/commands.js';
import { run } from '../support/images.js';
import { folderWith } from '../support/folder.js';
import { buildContext, drafted, workloadIn } from '../workload/fixtures.js';

const init = (...args) => runCommands([initCommand()], ['init', ...args]);
const schemaOf = (path) => /\$schema=(.+)/.exec(readFileSync(path, 'utf8'))![1];

test('a bare init writes a job that loads', async () => {
  const [folder, before] = [folderWith(), process.cwd()];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  expect(await init()).toEqual({
    exitCode: 0,
    stdout: '',
    stderr: 'Wrote job.yaml. Next: nodebench plan job.yaml\n',
  });
  expect((await workloadIn(folder)).name).toBe('npb-cg');
});

test(
  'the workload builds and passes its check, which catches a wrong sieve',
  { timeout: 30_000 },
  async () => {
    const folder = join(folderWith(), 'new', 'my sieve');
    expect((await init('workload', folder)).stderr).toContain(`nodebench run '${folder}/job.yaml'`);
    const workload = await workloadIn(folder);
    expect(workload.name).toBe('my-sieve');
    const trial = async () => {
      const { recipe, container } = drafted({ ...workload, params: { passes: '1' } });
      const { path } = await prepareProgram(recipe, await buildContext());
      return parseOutput(workload.definition, (await run(path, container.args)).stdout);
    };
    expect(await trial()).toEqual({
      metrics: { time_s: expect.any(Number), passes_per_s: expect.any(Number) },
      labels: {},
      missing: {},
      warnings: [],
    });
    const source = join(folder, 'main.c');
    writeFileSync(source, readFileSync(source, 'utf8').replace('n = 2', 'n = 3'));
    expect((await trial()).answer).toMatchObject({ stated: true });
  },
);

test('each file points its editor at a schema that it still finds after a move', async () => {
  const folder = folderWith();
  await init('job', join(folder, 'a/b.yaml'));
  await init('workload', join(folder, '2024'));
  for (const path of ['a/b.yaml', '2024/job.yaml', '2024/workload.yaml'])
    expect(existsSync(new URL(schemaOf(join(folder, path))))).toBe(true);
});

test('inside the project that holds nodebench, the path to the schema suits every clone', async () => {
  const folder = mkdtempSync(packagePath('results/init-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await init('job', join(folder, 'job.yaml'));
  expect(schemaOf(join(folder, 'job.yaml'))).toBe('../../schemas/job.schema.json');
});

test('one file in the way stops everything, and is left as it was', async () => {
  const folder = folderWith({ 'main.c': 'mine' });
  for (const args of [
    ['workload', folder],
    ['job', join(folder, 'main.c')],
    ['workload', join(folder, 'main.c')],
    ['wrokload'],
  ])
    expect((await init(...args)).exitCode).toBe(2);
  expect([readdirSync(folder), readFileSync(join(folder, 'main.c'), 'utf8')]).toEqual([['main.c'], 'mine']);
});
