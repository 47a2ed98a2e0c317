import { requireUsableHost } from '../../cluster/preflight.js';
import { inspectNodeHost } from '../../cluster/outside-limits.js';
import { SshHost, type SshAddress } from '../../host/ssh.js';
import type { ProviderOptions } from '../../experiment/target.js';
import { chooseCompiler } from '../compiler.js';
import type { Reporter } from '../../base/reporter.js';
import type { AcquiredMachine } from '../provider.js';

/** Connects to a machine that can run the embedded node. Releasing it closes the connection. */
export async function acquireOverSsh(
  address: SshAddress,
  options: ProviderOptions,
  reporter: Reporter,
): Promise<AcquiredMachine> {
  const host = await SshHost.connect(address, { signal: reporter.signal });
  try {
    const machine = await inspectNodeHost(host);
    await requireUsableHost(host);
    return {
      machine,
      async open(experiment, context) {
        const { architecture } = machine;
        const { openEmbeddedTestbed } = await import('../../testbed/embedded/testbed.js');
        const { compiler } = await chooseCompiler(host, architecture, options.compiler);
        const opened = await openEmbeddedTestbed({ host, architecture, compiler }, experiment, context);
        try {
          // Only now, since builds and uploads would inherit it.
          await host.confine(experiment.reservedCpus);
          return opened;
        } catch (error) {
          await opened.testbed.close();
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
