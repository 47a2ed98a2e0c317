import type { Duplex } from 'node:stream';
import { groupBy } from '../base/group-by.js';
import { GrpcClient } from '../kube/grpc.js';
import { EMPTY_MESSAGE, textMessage, type Message } from '../kube/protobuf.js';

const SERVICE = 'runtime.v1.RuntimeService';
// Each starts several programs, and all of them share the reserved CPUs.
const CALLS_AT_ONCE = 4;

type Call = (method: string, id?: string) => Promise<Message>;

/** In milliseconds since 1970, on the node's clock. */
export interface StartTimes {
  sandboxCreatedMs: number;
  containerCreatedMs: number;
  containerStartedMs: number;
}

/** The runtime's pod sandboxes. Field numbers are those of k8s.io/cri-api/pkg/apis/runtime/v1/api.proto. */
export class Sandboxes {
  readonly #connect: (signal: AbortSignal) => Promise<Duplex>;
  #runtime: Promise<GrpcClient> | undefined;

  constructor(connect: (signal: AbortSignal) => Promise<Duplex>) {
    this.#connect = connect;
  }

  /** Ends these pods' containers and networks. The runtime keeps its record of them. */
  stop(podUids: readonly string[], signal: AbortSignal): Promise<void> {
    return this.#callForEach('StopPodSandbox', podUids, signal);
  }

  /** Only for pods that the kubelet is done with: one whose record it cannot find, it starts again. */
  remove(podUids: readonly string[], signal: AbortSignal): Promise<void> {
    return this.#callForEach('RemovePodSandbox', podUids, signal);
  }

  /** By pod name. A pod whose sandbox was made twice has none. Of several containers, the last counts. */
  startTimes(namespace: string, signal: AbortSignal): Promise<Map<string, StartTimes>> {
    return this.#withRuntime(signal, async (call) => {
      const sandboxes = (await call('ListPodSandbox'))
        .messages(1)
        .filter((sandbox) => metadataOf(sandbox).text(3) === namespace);
      const containers = (await call('ListContainers')).messages(1);
      const times = new Map<string, StartTimes>();
      for (const [name, [sandbox, another]] of groupBy(sandboxes, (each) => metadataOf(each).text(1))) {
        const last = containers
          .filter((container) => container.text(2) === sandbox!.text(1))
          .sort((a, b) => timeOf(a, 7) - timeOf(b, 7))
          .at(-1);
        if (another || !last) continue;
        const [status] = (await call('ContainerStatus', last.text(1))).messages(1);
        times.set(name, {
          sandboxCreatedMs: timeOf(sandbox!, 4),
          containerCreatedMs: timeOf(status!, 4),
          containerStartedMs: timeOf(status!, 5),
        });
      }
      return times;
    });
  }

  close(): void {
    this.#runtime?.then(
      (runtime) => runtime.close(),
      () => undefined,
    );
    this.#runtime = undefined;
  }

  async #callForEach(method: string, podUids: readonly string[], signal: AbortSignal): Promise<void> {
    if (podUids.length === 0) return;
    await this.#withRuntime(signal, async (call) => {
      const ids = (await call('ListPodSandbox'))
        .messages(1)
        .filter((sandbox) => podUids.includes(metadataOf(sandbox).text(2)))
        .map((sandbox) => sandbox.text(1));
      const callInTurn = async (): Promise<void> => {
        for (let id = ids.pop(); id; id = ids.pop()) await call(method, id);
      };
      await Promise.all(Array.from({ length: CALLS_AT_ONCE }, callInTurn));
    });
  }

  async #withRuntime<T>(signal: AbortSignal, work: (call: Call) => Promise<T>): Promise<T> {
    const connecting = (this.#runtime ??= this.#connect(signal).then(
      (socket) => new GrpcClient(socket, 'containerd'),
    ));
    try {
      const runtime = await connecting;
      return await work((method, id) =>
        runtime.call(`${SERVICE}/${method}`, id ? textMessage(id) : EMPTY_MESSAGE, signal),
      );
    } catch (error) {
      // The next try connects again, in case the connection was at fault.
      if (this.#runtime === connecting) this.close();
      throw error;
    }
  }
}

function metadataOf(sandbox: Message): Message {
  return sandbox.messages(2)[0]!;
}

function timeOf(message: Message, field: number): number {
  return (message.integers(field)[0] ?? NaN) / 1e6;
}
