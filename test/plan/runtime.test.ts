import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseVariantFlag } from '../../src/job/variant-flag.js';
import { renderPlan } from '../../src/plan/render.js';
import { folderWith } from '../support/folder.js';
import { machineWith, planOf, refusalOf } from '../support/plans.js';

const CAPABILITIES = { kubernetes: true, configuresKubelet: true };
const plan = (top, ...runtimes) =>
  planOf(
    `workloads: [{ name: npb-cg }]\n${top}\nvariants:\n${runtimes.map((each, index) => `  - { name: v${index}, runtime: ${each} }`).join('\n')}`,
    machineWith(),
    { name: 'local', capabilities: { ...CAPABILITIES, ownsNode: true } },
  );

test("a variant's keys win over the job's one by one, and versions survive YAML", async () => {
  const folder = folderWith({ runc: '' });
  const { experiment } = await plan(
    'runtime: { oci: crun, containerd: 1.7 }',
    '{}',
    '{ containerd: 2.0 }',
    '{ containerd: v1.6.20, oci: runc }',
    `{ containerd: ${folder}, oci: ${folder}/runc }`,
  );
  expect(experiment.variants.map(({ node }) => node.runtime)).toEqual([
    { oci: 'crun', containerd: '1.7' },
    { oci: 'crun', containerd: '2.0' },
    { oci: 'runc', containerd: '1.6.20' },
    { oci: join(folder, 'runc'), containerd: folder },
  ]);
});

test('the plan shows the settings that differ, and names those that the node keeps for itself', async () => {
  const path = join(folderWith({ 'c.toml': 'root = "/data"\ndebug.level = "debug"' }), 'c.toml');
  const planned = await plan('', '{}', `{ config: ${path} }`);
  expect(renderPlan(planned)).toContain('v1: runtime.config.debug.level: debug');
  expect(planned.warnings).toContainEqual({
    code: 'runtime-settings-replaced',
    message: `These settings of ${path} belong to its host, so the node keeps its own: root.`,
  });
});

test.each([
  ['{ oci: crunn }', /job.yaml:4: .*crunn is not a file. Write runc, crun, or the path/],
  ['{ containerd: latest }', /job.yaml:4: .*latest is not a folder. Write a version/],
  ['{ containerd: 1.5 }', /job.yaml:4: containerd 1.5 is too old/],
  ['{ config: none.toml }', /job.yaml:4: .*none.toml is not a file/],
  ['crun', /job.yaml:4: .*runtime/],
])('runtime: %s is refused', async (runtime, message) => {
  expect(await refusalOf(() => plan('', runtime))).toMatch(message);
});

test('a provider that does not start its own node refuses a runtime', async () => {
  const kind = { name: 'kind', capabilities: CAPABILITIES };
  expect(await refusalOf(() => planOf({ runtime: { oci: 'crun' } }, machineWith(), kind))).toContain(
    'the kind provider cannot change the container runtime.',
  );
});

test('on the command line, paths start at the working folder', () => {
  expect(parseVariantFlag('a:runtime.oci=out/runc,runtime.containerd=2.0')).toEqual({
    name: 'a',
    runtime: { oci: join(process.cwd(), 'out/runc'), containerd: '2.0' },
  });
});
