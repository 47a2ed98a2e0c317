import type { Duplex } from 'node:stream';
import { GrpcClient } from '../kube/grpc.js';
import { EMPTY_MESSAGE, textMessage } from '../kube/protobuf.js';

const SERVICE = 'runtime.v1.RuntimeService';
// Each starts several programs, and all of them share the reserved CPUs.
const CALLS_AT_ONCE = 4;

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

  close(): void {
    this.#runtime?.then(
      (runtime) => runtime.close(),
      () => undefined,
    );
    this.#runtime = undefined;
  }

  async #callForEach(method: string, podUids: readonly string[], signal: AbortSignal): Promise<void> {
    if (podUids.length === 0) return;
    const connecting = (this.#runtime ??= this.#connect(signal).then(
      (socket) => new GrpcClient(socket, 'containerd'),
    ));
    try {
      const runtime = await connecting;
      const ids = (await runtime.call(`${SERVICE}/ListPodSandbox`, EMPTY_MESSAGE, signal))
        .messages(1)
        .filter((sandbox) => sandbox.messages(2).some((metadata) => podUids.includes(metadata.text(2))))
        .map((sandbox) => sandbox.text(1));
      const callInTurn = async (): Promise<void> => {
        for (let id = ids.pop(); id; id = ids.pop())
          await runtime.call(`${SERVICE}/${method}`, textMessage(id), signal);
      };
      await Promise.all(Array.from({ length: CALLS_AT_ONCE }, callInTurn));
    } catch (error) {
      // The next try connects again, in case the connection was at fault.
      if (this.#runtime === connecting) this.close();
      throw error;
    }
  }
}
