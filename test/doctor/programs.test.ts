import { expect, test } from 'vitest';
import { binaryFindings } from '../../src/doctor/programs.js';
import { providerOptionsOf } from '../../src/experiment/target.js';
import { parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { bareMachine, native } from '../cluster/binaries/fixtures.js';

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
