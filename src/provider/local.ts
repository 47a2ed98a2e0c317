import { requireUsableHost } from '../cluster/preflight.js';
import { inspectMachine } from '../host/inspect.js';
import { localHost } from '../host/local.js';
import { localCompiler } from '../workload/compile.js';
import type { Provider } from './provider.js';
import { withHarnessConfined } from './this-machine.js';

export const localProvider: Provider = {
  name: 'local',
  capabilities: { kubernetes: true, configuresKubelet: true, appliesAddons: true },
  inspect: () => inspectMachine(localHost),
  async acquire(job, reporter) {
    const [machine, { openEmbeddedTestbed }] = await Promise.all([
      inspectMachine(localHost),
      import('../testbed/embedded/testbed.js'),
      requireUsableHost(localHost),
    ]);
    return {
      machine,
      async open(setup) {
        const target = {
          host: localHost,
          architecture: machine.architecture,
          compiler: await localCompiler(job.spec.compiler, reporter.signal),
        };
        return withHarnessConfined(
          await openEmbeddedTestbed(target, job, setup, reporter),
          setup.reservedCpus,
        );
      },
      release: () => Promise.resolve(),
    };
  },
};
