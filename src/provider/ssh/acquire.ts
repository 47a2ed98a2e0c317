import { requireUsableHost } from '../../cluster/preflight.js';
import { inspectMachine } from '../../host/inspect.js';
import { SshHost, type SshAddress } from '../../host/ssh.js';
import type { Job } from '../../job/load.js';
import { chooseCompiler } from '../compiler.js';
import type { Reporter, AcquiredMachine } from '../provider.js';

/** Connects to a machine that can run the embedded node. Releasing it closes the connection. */
export async function acquireOverSsh(
  address: SshAddress,
  job: Job,
  reporter: Reporter,
): Promise<AcquiredMachine> {
  const host = await SshHost.connect(address, { signal: reporter.signal });
  try {
    const machine = await inspectMachine(host);
    await requireUsableHost(host);
    return {
      machine,
      async open(setup) {
        const { architecture } = machine;
        const { openEmbeddedTestbed } = await import('../../testbed/embedded/testbed.js');
        const { compiler } = await chooseCompiler(host, architecture, job.spec.compiler);
        const testbed = await openEmbeddedTestbed({ host, architecture, compiler }, job, setup, reporter);
        try {
          // Only now, since builds and uploads would inherit it.
          await host.confine(setup.reservedCpus);
          return testbed;
        } catch (error) {
          await testbed.close();
          throw error;
        }
      },
      release: () => host.close(),
    };
  } catch (error) {
    await host.close();
    throw error;
  }
}
