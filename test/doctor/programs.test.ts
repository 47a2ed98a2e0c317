import { expect, test } from 'vitest';
import { orProblem } from '../../src/doctor/finding.js';
import { binaryFindings, tryCompiler } from '../../src/doctor/programs.js';
import { providerOptionsOf } from '../../src/experiment/target.js';
import { parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { thisMachinesCompiler } from '../../src/provider/compiler.js';
import { bareMachine, native } from '../cluster/binaries/fixtures.js';
import { folderWith } from '../support/folder.js';

test('each runtime of a job is looked for, and no other', async () => {
  await bareMachine();
  const text = `
    runtime: { containerd: 2.0.4 }
    variants: [{ name: a, runtime: { oci: crun } }, { name: b, runtime: { oci: /missing/runc } }]
    workloads: [{ name: latency }]`;
  const options = providerOptionsOf(parseJob(new YamlFile('job.yaml', text)));
  const findings = await binaryFindings(options, native, { signal: new AbortController().signal });
  expect(findings.filter(({ topic }) => /run|containerd/.test(topic))).toMatchObject([
    { topic: 'runtime', level: 'problem', found: '/missing/runc does not exist' },
    { topic: 'containerd', found: expect.stringMatching(/^2\.0\.4, to be fetched from .*the mirror/) },
    { topic: 'crun', found: expect.stringMatching(/^>=1\.8, /) },
  ]);
});

test.each([
  '/usr/bin/ld: cannot find -lc: No such file or directory',
  'ld.lld: error: unable to find library -lc',
  '/usr/bin/ld: -lm kann nicht gefunden werden',
])('a compiler without the static C library is told its package: %s', async (complaint) => {
  const folder = folderWith({ cc: `[ "$1" = --version ] || { echo '${complaint}' >&2; exit 1; }` });
  const findings = await orProblem('compiler', async () =>
    tryCompiler(await thisMachinesCompiler(`sh ${folder}/cc`)),
  );
  expect(findings).toMatchObject([
    { level: 'problem', meaning: expect.stringMatching(/glibc-static on Fedora.*RHEL.*CodeReady Builder/) },
  ]);
});
