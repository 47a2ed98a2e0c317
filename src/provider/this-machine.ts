import type { Experiment } from '../experiment/experiment.js';
import { confineSelf } from '../host/affinity.js';
import type { OpenedTestbed } from '../testbed/testbed.js';

/** For a testbed on the harness's own machine: keeps the harness on the reserved CPUs until it closes. */
export async function withHarnessConfined(
  { testbed, inventory }: OpenedTestbed,
  { reservedCpus }: Experiment,
): Promise<OpenedTestbed> {
  try {
    const restore = await confineSelf(reservedCpus);
    return {
      inventory,
      testbed: {
        activate: (variant, activation) => testbed.activate(variant, activation),
        runInSlices: testbed.runInSlices,
        close: () => restore().finally(() => testbed.close()),
      },
    };
  } catch (error) {
    await testbed.close();
    throw error;
  }
}
