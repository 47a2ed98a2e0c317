import { setTimeout as sleep } from 'node:timers/promises';
import type { Freezer } from '../../cluster/freezer.js';
import type { Timeline } from '../../cluster/timeline.js';
import type { Experiment, Variant } from '../../experiment/experiment.js';
import { residentNodeOf } from '../../experiment/residence.js';
import type { BenchNode } from '../../pods/bench-node.js';
import type { Activation, Testbed } from '../testbed.js';
import type { NodeSlot } from './node-slot.js';

// After this long every timer of the daemons is due, and the kubelet may doubt its runtime until they have fired.
const LONG_FREEZE_MS = 20_000;
const SETTLE_MS = 2000;

interface Resident {
  slot: NodeSlot;
  timeline: Timeline;
  /** Absent while it runs, alone or in slices. */
  frozenAtMs?: number | undefined;
}

/** Several embedded nodes on one host. Each is started once, and is frozen while another runs. */
export class ResidentNodes implements Testbed {
  readonly #experiment: Experiment;
  readonly #freezer: Freezer;
  readonly #residents: Resident[] = [];

  /** Takes over the freezer. Close it even if `add` throws. */
  constructor(experiment: Experiment, freezer: Freezer) {
    this.#experiment = experiment;
    this.#freezer = freezer;
  }

  /** Takes over a running node, and freezes it. */
  async add(slot: NodeSlot): Promise<void> {
    const resident = { slot, frozenAtMs: performance.now() } as Resident;
    const index = this.#residents.push(resident) - 1;
    slot.isFrozen = true;
    resident.timeline = await this.#freezer.add(index, slot.freezerFile);
  }

  async activate(variant: Variant, activation: Activation): Promise<BenchNode> {
    const index = residentNodeOf(this.#experiment, variant.name, activation.round);
    const resident = this.#residents[index]!;
    const { slot, frozenAtMs = Infinity } = resident;
    await this.#run([index]);
    if (!slot.suits(variant)) {
      await this.#freezer.remove(index);
      await slot.boot(variant);
      resident.timeline = await this.#freezer.add(index, slot.freezerFile);
      await this.#run([index]);
    } else if (performance.now() - frozenAtMs > LONG_FREEZE_MS) {
      await sleep(SETTLE_MS, undefined, { signal: activation.signal });
    }
    const { timeline } = resident;
    if (!activation.holdsPods) timeline.forget();
    return { ...(await slot.activate(variant, activation)), resident: { index, timeline } };
  }

  readonly runInSlices = (nodes: readonly BenchNode[]): Promise<void> =>
    this.#run(nodes.map(({ resident }) => resident!.index));

  async close(): Promise<void> {
    await this.#freezer.close();
    const closings = await Promise.allSettled(this.#residents.map(({ slot }) => slot.close()));
    for (const closing of closings) if (closing.status === 'rejected') throw closing.reason;
  }

  #run(indexes: readonly number[]): Promise<void> {
    this.#residents.forEach((resident, index) => {
      resident.slot.isFrozen = !indexes.includes(index);
      resident.frozenAtMs = resident.slot.isFrozen ? (resident.frozenAtMs ?? performance.now()) : undefined;
    });
    return this.#freezer.run(indexes);
  }
}
