import { stringify } from 'yaml';
import { expect, test } from 'vitest';
import { parseJob } from '../../src/job/load.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { identifyMachines, THIS_MACHINE } from '../../src/provider/identity.js';
import { SMALL_JOB } from '../support/small-job.js';
import { startSshd } from '../support/sshd.js';

const machinesOf = (target) =>
  identifyMachines(
    parseJob(new YamlFile('job.yaml', stringify({ ...SMALL_JOB, target }))),
    new AbortController().signal,
  );

test('an SSH host that is really this machine is recognised, whatever the job calls it', async (context) => {
  const { address } = await startSshd(context);
  const target = { provider: 'ssh', host: address.destination, configFile: address.options[1] };
  expect(await machinesOf(target)).toEqual([THIS_MACHINE]);
});
