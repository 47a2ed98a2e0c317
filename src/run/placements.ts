import { setTimeout as sleep } from 'node:timers/promises';
import { formatCpuList } from '../base/cpuset.js';
import { reconcilePeriodMs } from '../experiment/experiment.js';
import { TrialFault, type HeldPod } from '../pods/bench-node.js';
import type { PlacementFields, PlacementRecord } from '../pods/probe-record.js';
import type { Placement } from '../result/format.js';
import { placementProblem, type Sighting } from './placement-proof.js';
import { awaitProbe } from './probe-answers.js';
import type { TrialContext } from './trial-context.js';

const RECHECK_MS = 250;
const RECONCILE_GRACE_MS = 1000;

interface PodSighting extends Sighting {
  pod: HeldPod;
  container: string;
}

/** Where a trial's containers are. It keeps the evidence up to date, and fails the trial when one is out of place. */
export class Placements {
  readonly #context: TrialContext;
  readonly #sightings: PodSighting[] = [];

  constructor(context: TrialContext) {
    this.#context = context;
  }

  /** Asks each probe of the pod. Resolves with the answer of its program's. */
  async look(pod: HeldPod): Promise<PlacementRecord> {
    const { podTimeoutMs, signal } = this.#context;
    const records: Record<string, PlacementRecord> = {};
    for (const [container, probe] of Object.entries(pod.probes)) {
      records[container] = await awaitProbe(pod, probe.askPlacement(), podTimeoutMs, signal);
      this.note(pod, container, records[container]);
      const isSidecar = pod.plan.spec.initContainers?.some(({ name }) => name === container);
      if (isSidecar && records[container].running === false)
        throw new TrialFault('failed', 'exit', `its sidecar ${container} has exited`);
    }
    for (const [container, seen] of Object.entries(pod.initPlacements ?? {})) this.note(pod, container, seen);
    return records[pod.plan.program!.container]!;
  }

  note(pod: HeldPod, container: string, seen: PlacementFields): void {
    const { role, probed, program, name } = pod.plan;
    const { evidence } = this.#context;
    const owner = role === 'measured' ? 'its' : `its ${role}'s`;
    const subject =
      container !== program?.container
        ? `${owner} container ${container}`
        : role === 'measured'
          ? 'it'
          : `its ${role}`;
    const sighting = { pod, container, subject, expected: probed[container]!, seen };
    const earlier = this.#sightings.findIndex((each) => each.pod === pod && each.container === container);
    this.#sightings[earlier < 0 ? this.#sightings.length : earlier] = sighting;
    if (subject === 'it') evidence.placement = { ...evidence.placement, ...this.#describe(sighting) };
    if (subject === 'its neighbour') evidence.neighbour = { name, cpus: formatCpuList(seen.cpus) };
    evidence.containers = this.#sightings
      .filter((each) => each.subject !== 'it')
      .map((each) => ({
        pod: each.pod.plan.name,
        role: each.pod.plan.role,
        container: each.container,
        placement: this.#describe(each),
      }));
  }

  lastSeen(pod: HeldPod): PlacementFields {
    return this.#sightings.find((each) => each.pod === pod && each.container === pod.plan.program!.container)!
      .seen;
  }

  /** Of what was last seen. */
  prove(): void {
    const problem = this.#problem();
    if (problem) throw new TrialFault('invalid', 'placement', problem);
  }

  /** A container that was running when another pod took CPUs is moved only when the CPU manager next reconciles. */
  async proveOnceReconciled(): Promise<void> {
    const { variant, pods, signal } = this.#context;
    const giveUpAtMs = performance.now() + reconcilePeriodMs(variant.node) + RECONCILE_GRACE_MS;
    while (this.#problem() && performance.now() < giveUpAtMs) {
      await sleep(RECHECK_MS, undefined, { signal });
      for (const pod of pods) await this.look(pod);
    }
    this.prove();
  }

  #problem(): string | undefined {
    return this.#sightings.map((sighting) => this.#problemOf(sighting)).find(Boolean);
  }

  #problemOf(sighting: PodSighting): string | undefined {
    const { pods, variant } = this.#context;
    const isInit = ({ pod, container }: PodSighting): boolean =>
      Object.hasOwn(pod.initPlacements ?? {}, container);
    const others = this.#sightings.filter((other) => {
      // An init container was over before later pods came, and hands its CPUs on to its own pod's containers.
      if (isInit(sighting) && pods.indexOf(other.pod) > pods.indexOf(sighting.pod)) return false;
      const mayReuse =
        other.pod === sighting.pod &&
        sighting.expected.exclusiveCpus > 0 &&
        (isInit(sighting) || isInit(other));
      return other !== sighting && !mayReuse;
    });
    return placementProblem(sighting, others, variant);
  }

  #describe(sighting: PodSighting): Placement {
    const { cpus, quota_cpus, quota_period_ms, memory_nodes } = sighting.seen;
    return {
      cpus: formatCpuList(cpus),
      exclusive: sighting.expected.exclusiveCpus > 0 && !this.#problemOf(sighting),
      quotaCpus: quota_cpus === 0 ? null : (quota_cpus ?? undefined),
      quotaPeriodMs: (quota_cpus && quota_period_ms) || undefined,
      memoryNodes: memory_nodes || undefined,
    };
  }
}
