import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { packagePath, packageVersion } from '../../src/base/package.js';
import { readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { libraryExample } from '../support/markdown.js';
import { SMALL_JOB } from '../support/small-job.js';

// NODEBENCH_TEST_NODES lists, as PATH does, the bin folders of the Node.js versions to try.
const NODES = process.env.NODEBENCH_TEST_NODES?.split(delimiter) ?? [dirname(process.execPath)];

const root = mkdtempSync(join(tmpdir(), 'nodebench-package-'));
const source = join(root, 'source');
const SOURCES = {
  'a packed file': join(root, `kube-nodebench-${packageVersion()}.tgz`),
  'a git URL': `git+file://${source}`,
};

/** The checkout's programs are kept off the PATH, so that an install cannot borrow them. */
function shell(bin, cwd) {
  const others = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return execa({ cwd, env: { PATH: [bin, ...others].join(delimiter) } });
}

beforeAll(async () => {
  const { stdout } = await execa({ cwd: packagePath('.') })`git ls-files -coz --exclude-standard`;
  for (const file of stdout.split('\0').filter((name) => name && existsSync(packagePath(name))))
    cpSync(packagePath(file), join(source, file));
  const run = shell(NODES[0], source);
  await run`git init`;
  await run`git add .`;
  await run`git -c user.name=test -c user.email=test@example.com commit --no-verify --message source`;
  symlinkSync(packagePath('node_modules'), join(source, 'node_modules'));
  await run`npm pack --pack-destination ${root}`;
});

afterAll(() => rmSync(root, { recursive: true }));

const INSTALLS = NODES.flatMap((bin) => Object.keys(SOURCES).map((from) => ({ bin, from })));

describe.for(INSTALLS)('installed from $from with $bin', ({ bin, from }) => {
  let project;
  beforeAll(async () => {
    project = mkdtempSync(join(root, 'project-'));
    writeFileSync(join(project, 'package.json'), '{}');
    await shell(bin, project)`npm install --engine-strict --prefer-offline --no-audit ${SOURCES[from]}`;
    return () => rmSync(project, { recursive: true });
  });

  test('the command builds and runs the quick job from another folder, with an empty cache', async () => {
    const cwd = folderWith();
    const run = shell(bin, cwd)({ env: { NODEBENCH_CACHE: join(cwd, 'cache') } });
    const nodebench = join(project, 'node_modules/.bin/nodebench');
    await run`${nodebench} run quick --provider process --rounds 1 --out out`;
    expect(readTrials(join(cwd, 'out')).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok']);
    await run`${nodebench} report out --out page.html`;
    await run`${nodebench} init workload sieve`;
    expect((await run`${nodebench} plan sieve/job.yaml`).stdout).toContain('sieve');
    expect((await run`${nodebench} plan release-regression`).stdout).toContain('1.33.4');
  });

  test('the node’s scripts and the Kubernetes client are there', async () => {
    const installed = join(project, 'node_modules/kube-nodebench');
    expect(existsSync(join(installed, 'src/cluster/node/inside.sh'))).toBe(true);
    await shell(bin, project)`node ${join(installed, 'dist/kube/client.js')}`;
  });

  test('the library’s example passes a strict type check, and runs', async () => {
    const run = shell(bin, project);
    for (const name of ['example.mts', 'example.mjs']) writeFileSync(join(project, name), libraryExample());
    const types = join(project, 'types');
    mkdirSync(types);
    symlinkSync(packagePath('node_modules/@types/node'), join(types, 'node'));
    const tsc = packagePath('node_modules/.bin/tsc');
    await run`${tsc} --noEmit --strict --module nodenext --typeRoots types --types node example.mts`;
    await run`node example.mjs ${join(folderWith({ 'job.yaml': SMALL_JOB }), 'job.yaml')}`;
    expect(readRun(join(project, 'results/from-library')).status).toBe('complete');
  });
});
