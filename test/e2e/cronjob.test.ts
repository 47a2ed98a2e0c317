import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { nodebench, printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { NONE, requireNode, TINY_WORKLOAD } from '../support/node.js';

test('a real API server accepts the CronJob, also under the restricted pod security level', async (context) => {
  await requireNode(context);
  const { path } = await resolveKubernetesBinary('kubectl', DEFAULT_KUBERNETES, BINARY_OPTIONS);
  const cwd = folderWith({ 'job.yaml': { variants: [NONE], workloads: [TINY_WORKLOAD] } });
  const kubectl = (...args) =>
    execa(path, ['--kubeconfig', join(cwd, 'config'), '--cache-dir', join(cwd, 'cache'), ...args]);
  const node = nodebench(['up', 'job.yaml', '--kubeconfig', 'config'], { cwd });
  try {
    await printed(node.stdout, /KUBECONFIG/);
    await nodebench(['init', 'ci', 'cronjob'], { cwd });
    await kubectl('apply', '-f', packagePath('jobs/ci/rbac.yaml'));
    await kubectl(
      'label',
      '--overwrite',
      'namespace/nodebench',
      'pod-security.kubernetes.io/warn=restricted',
    );
    const dryRun = ['--dry-run=server', '--validate=strict', '--warnings-as-errors'];
    const { stdout } = await kubectl('apply', ...dryRun, '-f', join(cwd, 'nodebench-cronjob.yaml'));
    expect(stdout).toContain('cronjob.batch/nodebench created (server dry run)');
  } finally {
    node.kill();
    await node;
  }
});
