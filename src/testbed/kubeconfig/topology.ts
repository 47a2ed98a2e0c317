import { NodebenchError } from '../../base/errors.js';
import { withDeadline } from '../../base/waiting.js';
import { ProbeSilenced } from '../../pods/probe-session.js';
import { parseMachine } from '../../host/inspect.js';
import type { PodPlan } from '../../experiment/experiment.js';
import type { ImageRecipe } from '../../experiment/image-recipe.js';
import type { ExistingNode } from '../../experiment/target.js';
import { TrialFault } from '../../pods/bench-node.js';
import type { PodNode } from '../../pods/pod-spec.js';
import type { Pods } from '../../pods/pods.js';
import { smallProgram } from '../../workload/compile.js';

const { name, ...program } = smallProgram('topology', 'workloads/uploader', ['topology.c']);
export const TOPOLOGY: ImageRecipe = {
  name,
  source: { kind: 'build', ...program },
  files: {},
  dataFolders: {},
};
const resources = { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '64Mi' } };
const POD: PodPlan = {
  name,
  role: 'measured',
  spec: { containers: [{ name, image: name, resources }] },
  probed: { [name]: { exclusiveCpus: 0 } },
};
const ANSWER_MS = 60_000;

/** Runs a shared pod on the node. It sees the topology, which no API shows, and the real shared pool. */
export async function readTopology(
  pods: Pods,
  node: PodNode,
  signal: AbortSignal,
): Promise<Pick<ExistingNode, 'machine' | 'sharedPool'>> {
  try {
    const probe = (await pods.launch(POD, node, signal)).probes[name]!;
    probe.release();
    const deadline = { what: `node ${node.name} to describe itself`, timeoutMs: ANSWER_MS, signal };
    const { cpus } = await withDeadline(deadline, () => probe.measurement);
    await pods.removeAll(signal);
    return { machine: parseMachine(probe.output), sharedPool: cpus };
  } catch (cause) {
    if (!(cause instanceof TrialFault || cause instanceof ProbeSilenced)) throw cause;
    throw new NodebenchError(
      'run',
      `Node ${node.name} cannot run a pod of ${node.images[name]?.reference}: ${cause.message}`,
      {
        hint: "If the image is at fault, set the target's `baseImage` to one that the node has or can pull.",
        cause,
      },
    );
  }
}
