import { setTimeout as sleep } from 'node:timers/promises';
import { allEnded } from '../../base/waiting.js';
import type { Freezer } from '../../cluster/freezer.js';
import { Timeline } from '../../cluster/timeline.js';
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
}

/** Several embedded nodes on one host. Each is started once, and is frozen while another runs. */
export class ResidentNodes implements Testbed {
  readonly #experiment: Experiment;
  readonly #freezer: Freezer;
  readonly #residents: Resident[];
  #areTakingTurns = false;

  /** Starts a node in each slot. It takes over the freezer, even if it throws. */
  static async start(experiment: Experiment, freezer: Freezer, slots: NodeSlot[]): Promise<ResidentNodes> {
    const nodes = new ResidentNodes(experiment, freezer, slots);
    const firstOn = (index: number): Variant =>
      experiment.variants.find(({ name }) => residentNodeOf(experiment, name, 1) === index)!;
    try {
      await allEnded(slots.map((slot, index) => slot.boot(firstOn(index))));
      return nodes;
    } catch (error) {
      await nodes.close();
      throw error;
    }
  }

  private constructor(experiment: Experiment, freezer: Freezer, slots: NodeSlot[]) {
    this.#experiment = experiment;
    this.#freezer = freezer;
    this.#residents = slots.map((slot) => ({ slot, timeline: new Timeline() }));
  }

  async activate(variant: Variant, activation: Activation): Promise<BenchNode> {
    const index = residentNodeOf(this.#experiment, variant.name, activation.round);
    const { slot, timeline } = this.#residents[index]!;
    if (!activation.isWithOthers) await this.#giveTurn(index, variant, activation.signal);
    if (!activation.holdsPods) timeline.forget();
    return { ...(await slot.activate(variant, activation)), resident: { index, timeline } };
  }

  readonly runInSlices = (nodes: readonly BenchNode[]): Promise<void> =>
    this.#run(nodes.map(({ resident }) => resident!.index));

  async close(): Promise<void> {
    await this.#freezer.close();
    await allEnded(this.#residents.map(({ slot }) => slot.close()));
  }

  async #giveTurn(index: number, variant: Variant, signal: AbortSignal): Promise<void> {
    const { slot, timeline } = this.#residents[index]!;
    const { frozenAtMs = Infinity } = slot;
    if (!this.#areTakingTurns) {
      for (const [other, resident] of this.#residents.entries())
        await this.#freezer.add(other, resident.slot.freezerFile, resident.timeline);
      this.#areTakingTurns = true;
    }
    await this.#run([index]);
    if (!slot.suits(variant)) {
      await this.#freezer.remove(index);
      await slot.boot(variant);
      await this.#freezer.add(index, slot.freezerFile, timeline);
      await this.#run([index]);
    } else if (performance.now() - frozenAtMs > LONG_FREEZE_MS) {
      await sleep(SETTLE_MS, undefined, { signal });
    }
  }

  #run(indexes: readonly number[]): Promise<void> {
    for (const [index, { slot }] of this.#residents.entries())
      slot.frozenAtMs = indexes.includes(index) ? undefined : (slot.frozenAtMs ?? performance.now());
    return this.#freezer.run(indexes);
  }
}
