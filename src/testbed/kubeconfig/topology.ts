import { NodebenchError } from '../../base/errors.js';
import { MEBIBYTE } from '../../base/quantity.js';
import { withDeadline } from '../../base/waiting.js';
import { ProbeSilenced } from '../../pods/probe-session.js';
import { parseMachine } from '../../host/inspect.js';
import { smallProgram } from '../../workload/compile.js';
import type { Workload } from '../../workload/load.js';
import type { Runnable } from '../../workload/prepare.js';
import type { Pods } from '../../pods/pods.js';
import type { ExistingNode } from '../../provider/provider.js';
import { TrialFault, type PodRequest } from '../testbed.js';

export const TOPOLOGY = smallProgram('topology', 'workloads/uploader', ['topology.c']);
const ANSWER_MS = 60_000;

/** Runs a shared pod on the node. It sees the topology, which no API shows, and the real shared pool. */
export async function readTopology(
  pods: Pods,
  nodeName: string,
  survey: Runnable,
  signal: AbortSignal,
): Promise<Pick<ExistingNode, 'machine' | 'sharedPool'>> {
  const request: PodRequest = {
    // Of a workload, a pod's spec takes only its extended resources.
    workload: { resources: {} } as Workload,
    qos: 'Burstable',
    millicores: 10,
    memoryBytes: 64 * MEBIBYTE,
    env: {},
  };
  try {
    const { probe } = await pods.launch(nodeName, request, survey, signal);
    probe.release();
    const deadline = { what: `node ${nodeName} to describe itself`, timeoutMs: ANSWER_MS, signal };
    const { cpus } = await withDeadline(deadline, () => probe.measurement);
    await pods.removeAll(signal);
    return { machine: parseMachine(probe.output), sharedPool: cpus };
  } catch (cause) {
    if (!(cause instanceof TrialFault || cause instanceof ProbeSilenced)) throw cause;
    throw new NodebenchError(
      'run',
      `Node ${nodeName} cannot run a pod of ${survey.image?.reference}: ${cause.message}`,
      {
        hint: "If the image is at fault, set the target's `baseImage` to one that the node has or can pull.",
        cause,
      },
    );
  }
}
