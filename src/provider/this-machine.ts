import type { CpuSet } from '../base/cpuset.js';
import { confineSelf } from '../host/affinity.js';
import type { Testbed } from '../testbed/testbed.js';

/** For a testbed on the harness's own machine: keeps the harness on the reserved CPUs until it closes. */
export async function withHarnessConfined(testbed: Testbed, reservedCpus: CpuSet): Promise<Testbed> {
  try {
    const restore = await confineSelf(reservedCpus);
    return { ...testbed, close: () => restore().finally(() => testbed.close()) };
  } catch (error) {
    await testbed.close();
    throw error;
  }
}
