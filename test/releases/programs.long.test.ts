import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { nodebench } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { RELEASE } from './observe.js';

const released = (path) => readFileSync(join(RELEASE, path), 'utf8');

describe.runIf(process.platform === 'linux')('on plain processes', () => {
  test('a program written for the release type-checks and runs', async () => {
    const cwd = folderWith({ 'program.mts': released('program.ts'), 'job.yaml': released('small-job.yaml') });
    cpSync(join(RELEASE, 'results/example'), join(cwd, 'example'), { recursive: true });
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(packagePath('.'), join(cwd, 'node_modules/kube-nodebench'));
    symlinkSync(packagePath('node_modules/@types'), join(cwd, 'node_modules/@types'));
    const options = { cwd, reject: false };

    const flags = '--strict --listFiles --module nodenext --target es2023 --types node'.split(' ');
    const checked = await execa(packagePath('node_modules/.bin/tsc'), [...flags, 'program.mts'], options);
    expect(checked.exitCode, checked.stdout).toBe(0);
    // The checkout has types that an install lacks, such as those that the Kubernetes client needs.
    const packages = checked.stdout.match(/(?<=node_modules\/)(?!@?typescript)(@[^/]+\/)?[^/]+/g);
    expect(new Set(packages)).toEqual(new Set(['@types/node', 'undici-types', 'zod']));
    const { stdout, stderr } = await execa(process.execPath, ['program.mjs'], options);
    expect({ stdout, stderr }).toEqual({ stdout: released('program.txt').trim(), stderr: '' });
  });

  test.for([
    ['plan job.yaml', 0],
    ['run job.yaml --rounds 1 --out out', 0],
    ['run job.yaml --rounds 1000 --out out --timeout 1s', 3],
  ])('%s exits %i', async ([line, expected]) => {
    const cwd = folderWith({ 'job.yaml': released('small-job.yaml') });
    const { exitCode, stderr } = await nodebench(line.split(' '), { cwd });
    expect(exitCode, stderr).toBe(expected);
  });
});
