import { isDeepStrictEqual } from 'node:util';
import type { Experiment, Variant } from '../../experiment/experiment.js';
import type { BenchNode } from '../../pods/bench-node.js';
import { ClusterTestbed } from '../cluster-testbed.js';
import type { Activation, Testbed, TestbedContext } from '../testbed.js';
import { bootNode, type NodeParts } from './driver.js';

/** The place of one embedded node. Another kubelet restarts on it, and another runtime gets a new node. */
export class NodeSlot implements Testbed {
  /** Absent while it runs, alone or in slices. */
  frozenAtMs: number | undefined;
  readonly #parts: NodeParts;
  readonly #experiment: Experiment;
  readonly #context: TestbedContext;
  readonly #isResident: boolean;
  #current: { variant: Variant; testbed: Testbed; freezerFile: string } | undefined;

  constructor(
    parts: NodeParts,
    experiment: Experiment,
    context: TestbedContext,
    { isResident = false } = {},
  ) {
    this.#parts = parts;
    this.#experiment = experiment;
    this.#context = context;
    this.#isResident = isResident;
  }

  get freezerFile(): string {
    return this.#current!.freezerFile;
  }

  /** One runtime cannot take over another's state. */
  suits({ node }: Variant): boolean {
    return isDeepStrictEqual(this.#current?.variant.node.runtime, node.runtime);
  }

  async boot(variant: Variant): Promise<void> {
    await this.close();
    const driver = await bootNode(this.#parts, this.#experiment, variant, {
      ...this.#context,
      isResident: this.#isResident,
      isFrozen: () => this.frozenAtMs !== undefined,
    });
    const testbed = new ClusterTestbed(driver, this.#context);
    this.#current = { variant, testbed, freezerFile: driver.freezerFile };
  }

  async activate(variant: Variant, activation: Activation): Promise<BenchNode> {
    if (!this.suits(variant)) await this.boot(variant);
    return this.#current!.testbed.activate(variant, activation);
  }

  async close(): Promise<void> {
    const closing = this.#current;
    this.#current = undefined;
    await closing?.testbed.close();
  }
}
