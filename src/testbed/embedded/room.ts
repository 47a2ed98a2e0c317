import { sum } from 'simple-statistics';
import { formatMebibytes } from '../../base/quantity.js';
import type { Experiment } from '../../experiment/experiment.js';
import { limitOf, podRequestOf } from '../../experiment/pod-resources.js';
import { startsSideBySide } from '../../experiment/residence.js';

const NODE_BYTES = 600 * 2 ** 20;
// An image stays in the node's memory as its archive, and again unpacked from layers that may be compressed.
const IMAGE_GROWTH = 4;

/** Why this host cannot keep the experiment's nodes resident. `room` is what show_room printed there. */
export function obstacleToResidence(
  room: string,
  experiment: Experiment,
  archiveBytes: number,
): string | undefined {
  if (!/^freezer$/m.test(room)) return 'this kernel cannot freeze a cgroup';
  const { residentNodes, cases } = experiment;
  const podBytes = cases.map((planned) => {
    const byVariant = Object.values(planned.plans).map(({ pods }) =>
      sum(
        pods.map(({ spec }) =>
          Math.max(podRequestOf(spec, 'memory'), sum(spec.containers.map((each) => limitOf(each, 'memory')))),
        ),
      ),
    );
    return startsSideBySide(experiment, planned) ? sum(byVariant) : Math.max(...byVariant);
  });
  const needed = residentNodes * (NODE_BYTES + IMAGE_GROWTH * archiveBytes) + Math.max(...podBytes);
  const free = Math.min(...Array.from(room.matchAll(/^free (\d+)$/gm), ([, bytes]) => Number(bytes)));
  return needed > free
    ? `${residentNodes} nodes and their pods need ${formatMebibytes(needed)} of memory, and ${formatMebibytes(free)} is free`
    : undefined;
}
