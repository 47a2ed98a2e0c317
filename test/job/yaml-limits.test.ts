import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { folderWith } from '../support/folder.js';
import { refusalOf } from '../support/plans.js';
import { EXCESSIVE_YAML } from '../support/excessive-yaml.js';

const JOB = { variants: [{ name: 'a' }], workloads: [{ path: '.' }] };

describe.each(['job.yaml', 'workload.yaml'])('%s', (name) => {
  test.each([
    ['too many bytes', '#'.repeat(300_000), 'larger than the limit of 256 KiB'],
    ['33 levels', `${'['.repeat(33)}${']'.repeat(33)}`, 'nested deeper than the limit of 32'],
    ...EXCESSIVE_YAML,
  ])('with %s is refused', async (_, content, message) => {
    const path = join(folderWith({ 'job.yaml': JOB, [name]: content }), 'job.yaml');
    const refusal = await refusalOf(async () => loadWorkloads(await loadJob(path)));
    expect(refusal).toMatch(name);
    expect(refusal).toMatch(message);
  });
});

test('a file at the limits is read', () => {
  expect(JSON.stringify(new YamlFile('a', `${'['.repeat(32)}1${']'.repeat(32)}`).data)).toHaveLength(65);
  expect(new YamlFile('a', `[&a { x: 1 }${', { <<: *a }'.repeat(1000)}]`).data).toEqual(
    Array.from({ length: 1001 }, () => ({ x: 1 })),
  );
});
