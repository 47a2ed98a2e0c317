import type { Machine } from '../base/machine.js';
import { ownCpus } from '../host/affinity.js';
import { inspectMachine } from '../host/inspect.js';
import { localHost } from '../host/local.js';
import { openProcessTestbed } from '../testbed/process.js';
import { localCompiler } from '../workload/compile.js';
import type { Provider } from './provider.js';
import { withHarnessConfined } from './this-machine.js';

/** No Kubernetes: the probe and workloads as plain processes. */
export const processProvider: Provider = {
  name: 'process',
  capabilities: { kubernetes: false, configuresKubelet: true },
  inspect,
  async acquire(options) {
    const machine = await inspect();
    return {
      machine,
      async open(experiment, context) {
        const compiler = await localCompiler(options.compiler, context.signal);
        const building = { architecture: machine.architecture, compiler, ...context };
        return withHarnessConfined(await openProcessTestbed(experiment, building), experiment);
      },
      release: () => Promise.resolve(),
    };
  },
};

// In a container, only some of the machine's CPUs may be ours.
async function inspect(): Promise<Machine> {
  const machine = await inspectMachine(localHost);
  const allowed = await ownCpus();
  return { ...machine, cpus: machine.cpus.filter(({ id }) => allowed.includes(id)) };
}
