import type { PodResizes } from '../../experiment/drivers.js';
import { minorOf } from '../../experiment/versions.js';
import { isGateOn } from '../../features/gates.js';
import type { DriverPlanner } from './planner.js';

const GATE = 'InPlacePodVerticalScaling';
// Before it, the feature is alpha, and off in our API server.
const FIRST_MINOR = 33;
// Small requests, so that the pods fit any node and stay Burstable.
const RESOURCES = { requests: { cpu: '1m', memory: '1Mi' }, limits: { cpu: '500m', memory: '64Mi' } };
const RAISED = { cpu: '750m', memory: '96Mi' };
// For estimates only: until the kubelet is quiet, and to pause before a resize and see it reported.
const COST_S = { settle: 3, resize: 1 };

export const podResizes: DriverPlanner<PodResizes> = {
  plan({ params: { pods = '1', resource: asked } }) {
    const resource = asked === 'memory' ? asked : 'cpu';
    return {
      driver: { kind: 'pod-resizes', pods: Number(pods), resource, limit: RAISED[resource] },
      idler: { args: ['limits'], resources: structuredClone(RESOURCES) },
    };
  },
  podCount: ({ pods }) => pods,
  obstacle({ resource }, { variant, apiServer }) {
    const { version, binary, config } = variant.node.kubelet;
    const old = [...(binary ? [] : [version]), apiServer].find((each) => minorOf(each) < FIRST_MINOR);
    if (old)
      return {
        reason: `Kubernetes ${old} has in-place resize only as an alpha`,
        hint: `Use \`kubernetes: '1.${FIRST_MINOR}'\` or later.`,
      };
    if (isGateOn({ config }, GATE) === false)
      return { reason: `the feature gate ${GATE} is off`, hint: 'Take that setting out.' };
    if (resource === 'cpu' && config.cpuCFSQuota === false)
      return {
        reason: 'without cpuCFSQuota no cgroup shows a CPU limit',
        hint: 'Use `params: { resource: memory }`.',
      };
    return undefined;
  },
  seconds: ({ pods }) => COST_S.settle + pods * COST_S.resize,
  describe: ({ pods, resource, limit }) =>
    `${pods} idle pods, whose ${resource} limit is raised to ${limit} in turn`,
};
