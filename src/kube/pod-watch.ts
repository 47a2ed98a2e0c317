import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod, V1PodList } from '@kubernetes/client-node';
import { DeadlineError } from '../base/waiting.js';
import type { KubeClient } from './client.js';

const RECONNECT_INTERVAL_MS = 200;

export interface PodSighting {
  /** Undefined once it is deleted. */
  pod: V1Pod | undefined;
  /** On the `performance.now()` clock. */
  seenAtMs: number;
}

/** Follows one namespace's pods. After a dropped watch it lists them again, so no change is missed for good. */
export class PodWatch {
  /** When this changes, sightings may have come late. */
  reconnects = 0;
  readonly #client: KubeClient;
  readonly #path: string;
  readonly #sightings = new Map<string, PodSighting>();
  readonly #waiters = new Set<() => void>();
  #connection = new AbortController();
  #isStopped = false;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#path = `/api/v1/namespaces/${namespace}/pods`;
  }

  async start(): Promise<void> {
    void this.#follow(await this.#list());
  }

  stop(): void {
    this.#isStopped = true;
    this.#connection.abort();
  }

  /** Resolves with the first value that `decide` gives for the named pod. */
  until<T>(name: string, decide: (sighting: PodSighting) => T | undefined, signal: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const value = decide(this.#sightings.get(name) ?? { pod: undefined, seenAtMs: performance.now() });
        if (value === undefined && !signal.aborted) return;
        this.#waiters.delete(check);
        signal.removeEventListener('abort', check);
        if (value !== undefined) return resolve(value);
        // A connection can die without a word, and then every later wait would run out too.
        if (signal.reason instanceof DeadlineError) this.#connection.abort();
        reject(signal.reason);
      };
      this.#waiters.add(check);
      signal.addEventListener('abort', check);
      check();
    });
  }

  async #list(): Promise<string> {
    const { items, metadata } = await this.#client.json<V1PodList>(this.#path, {
      signal: this.#connection.signal,
    });
    // Counted only now, or a pod made during the gap would be seen late without anyone knowing.
    this.reconnects++;
    this.#sightings.clear();
    for (const pod of items)
      this.#sightings.set(pod.metadata?.name ?? '', { pod, seenAtMs: performance.now() });
    for (const check of this.#waiters) check();
    return metadata?.resourceVersion ?? '';
  }

  async #follow(firstVersion: string): Promise<void> {
    for (let version: string | undefined = firstVersion; !this.#isStopped; version = undefined) {
      this.#connection = new AbortController();
      const dueAtMs = performance.now() + RECONNECT_INTERVAL_MS;
      try {
        await this.#watch(version ?? (await this.#list()));
      } catch {
        // Every waiter has its own deadline, and reports a server that stays away.
      }
      await sleep(Math.max(0, dueAtMs - performance.now()), undefined, { ref: false });
    }
  }

  async #watch(resourceVersion: string): Promise<void> {
    const path = `${this.#path}?watch=true&resourceVersion=${resourceVersion}`;
    const body = await this.#client.stream(path, { signal: this.#connection.signal });
    // It replays what happened since the list, however long it took to open.
    this.reconnects++;
    try {
      for await (const line of createInterface({ input: body })) {
        const seenAtMs = performance.now();
        const { type, object: pod } = JSON.parse(line) as { type: string; object: V1Pod };
        if (type === 'ERROR') return;
        if (type === 'DELETED') this.#sightings.delete(pod.metadata?.name ?? '');
        else this.#sightings.set(pod.metadata?.name ?? '', { pod, seenAtMs });
        for (const check of this.#waiters) check();
      }
    } finally {
      body.destroy();
    }
  }
}
