import { requireUsableHost } from '../cluster/preflight.js';
import { inspectNodeHost } from '../cluster/outside-limits.js';
import { localHost } from '../host/local.js';
import { localCompiler } from '../workload/compile.js';
import { EMBEDDED, type Provider } from './provider.js';
import { withHarnessConfined } from './this-machine.js';

export const localProvider: Provider = {
  name: 'local',
  capabilities: EMBEDDED,
  inspect: () => inspectNodeHost(localHost),
  async acquire(options) {
    const [machine, { openEmbeddedTestbed }] = await Promise.all([
      inspectNodeHost(localHost),
      import('../testbed/embedded/testbed.js'),
      requireUsableHost(localHost),
    ]);
    return {
      machine,
      async open(experiment, context) {
        const target = {
          host: localHost,
          architecture: machine.architecture,
          compiler: await localCompiler(options.compiler, context.signal),
        };
        return withHarnessConfined(await openEmbeddedTestbed(target, experiment, context), experiment);
      },
      release: () => Promise.resolve(),
    };
  },
};
