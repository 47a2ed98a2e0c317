import { expect, test } from 'vitest';
import { identifyMachines, THIS_MACHINE } from '../../src/provider/identity.js';
import { optionsFor } from '../support/clouds.js';
import { startSshd } from '../support/sshd.js';

test('an SSH host that is really this machine is recognised, whatever the job calls it', async (context) => {
  const { address } = await startSshd(context);
  const target = { provider: 'ssh', host: address.destination, configFile: address.options[1] };
  expect(await identifyMachines(await optionsFor(target), new AbortController().signal)).toEqual([
    THIS_MACHINE,
  ]);
});
