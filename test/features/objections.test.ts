import { expect, test } from 'vitest';
import { ignoredSettings } from '../../src/features/ignored.js';
import { startupObjections, unknownFields } from '../../src/features/startup.js';
import { machineWith } from '../support/plans.js';

const objectionsOf = (release, config, machine = machineWith()) =>
  [startupObjections, unknownFields, ignoredSettings]
    .flatMap((check) => check({ release, config, machine }))
    .map(({ reason, hint }) => `${reason}. ${hint}`);

const gates = (featureGates) => ({ featureGates });
const cpuOption = (option, featureGates = {}) => ({
  cpuManagerPolicy: 'static',
  cpuManagerPolicyOptions: { [option]: 'true' },
  featureGates,
});
const closest = { topologyManagerPolicyOptions: { 'prefer-closest-numa-nodes': 'true' } };

const OBJECTIONABLE = [
  ['1.34.3', gates({ EventedPleg: true }), 'has no feature gate EventedPleg. Did you mean EventedPLEG?'],
  ['1.33', gates({ CPUManager: true }), 'has no feature gate CPUManager. It is in 1.29 to 1.32.'],
  ['1.32.3', gates({ DisableCPUQuotaWithExclusiveCPUs: false }), 'It is in 1.33 to 1.34.'],
  ['1.34.3', gates({ NodeSwap: false }), 'NodeSwap locked to true. It can be switched in 1.29 to 1.33.'],
  ['1.34.3', gates({ SchedulerAsyncPreemption: false }), 'accepts this gate, and never reads it'],
  ['1.34.3', cpuOption('align-by-socket'), 'needs the feature gate CPUManagerPolicyAlphaOptions'],
  ['1.32.3', cpuOption('strict-cpu-reservation'), 'needs the feature gate CPUManagerPolicyAlphaOptions'],
  ['1.31.4', cpuOption('strict-cpu-reservation'), 'has no option strict-cpu-reservation. It came in 1.32.'],
  ['1.34.3', cpuOption('spread-everywhere'), 'has no option spread-everywhere. Use one of'],
  [
    '1.32.3',
    cpuOption('full-pcpus-only', { CPUManagerPolicyBetaOptions: false }),
    'needs the feature gate CPUManagerPolicyBetaOptions',
  ],
  ['1.34.3', closest, 'the topology manager policy is none'],
  ['1.34.3', { ...closest, topologyManagerPolicy: 'single-numa-node' }, 'never chooses among sets'],
  ['1.34.3', { topologyManagerScope: 'pod' }, 'the topology manager policy is none'],
  [
    '1.34.3',
    {
      topologyManagerPolicy: 'restricted',
      topologyManagerPolicyOptions: { 'max-allowable-numa-nodes': '4' },
    },
    'at least 8',
  ],
  ['1.34.3', { reservedMemory: [{ numaNode: 0 }] }, 'the memory manager policy is None'],
  ['1.34.3', { cpuCFSQuotaPeriod: '10ms' }, 'needs the feature gate CustomCPUCFSQuotaPeriod'],
  ['1.34.3', { cpuCFSQuotaPeriod: '2s', ...gates({ CustomCPUCFSQuotaPeriod: true }) }, 'from 1ms to 1s'],
  [
    '1.34.3',
    { cpuCFSQuota: false, cpuCFSQuotaPeriod: '10ms', ...gates({ CustomCPUCFSQuotaPeriod: true }) },
    'cpuCFSQuota is off',
  ],
  ['1.34.3', { memoryThrottlingFactor: 0.5 }, 'the feature gate MemoryQoS is off'],
  ['1.34.3', { qosReserved: { memory: '50%' } }, 'the feature gate QOSReserved is off'],
  ['1.29.4', { memorySwap: { swapBehavior: 'LimitedSwap' } }, 'needs the feature gate NodeSwap'],
  ['1.34.3', { memorySwap: { swapBehavior: 'UnlimitedSwap' } }, 'Use one of: LimitedSwap, NoSwap.'],
  ['1.34.3', { cpuManagerPolicy: 'dynamic' }, 'Use one of: none, static.'],
  ['1.34.3', { imageGCHighThresholdPercent: 70 }, 'The low one is 80 by default.'],
  ['1.34.3', { evictionSoft: { 'memory.available': '1Gi' } }, 'no grace period for memory.available'],
  ['1.31.4', { singleProcessOOMKill: true }, 'has no setting singleProcessOOMKill. It came in 1.32.'],
  ['1.34.3', { hairpinMode: 'veth' }, 'Use one of: promiscuous-bridge, hairpin-veth, none.'],
  ['1.34.3', { logging: { format: 'xml' } }, 'Use one of: text, json.'],
  ['1.34.3', { cgroupsPerQOS: false }, 'Add `enforceNodeAllocatable: []`.'],
  ['1.29.4', { cgroupsPerQOS: false, enforceNodeAllocatable: ['none'] }, 'cgroupsPerQOS is off'],
  ['1.34.3', { enforceNodeAllocatable: ['pod'] }, 'cannot be ["pod"]'],
  ['1.34.3', { imageMaximumGCAge: '1m' }, 'is not above imageMinimumGCAge'],
  ['1.34.3', { shutdownGracePeriod: '500ms' }, 'is under a second'],
  [
    '1.34.3',
    { shutdownGracePeriod: '5s', shutdownGracePeriodByPodPriority: [{ priority: 0 }] },
    'exclude each other',
  ],
  [
    '1.34.3',
    { enableSystemLogQuery: true, enableSystemLogHandler: false, ...gates({ NodeLogQuery: true }) },
    'needs enableSystemLogHandler',
  ],
  ['1.34.3', { evictionHard: { 'memory.availabe': '1Gi' } }, 'Did you mean memory.available?'],
  ['1.34.3', { evictionHard: { 'memory.available': '1GB' } }, 'It must be a quantity'],
  ['1.34.3', { evictionHard: { 'nodefs.available': '110%' } }, 'It must be a quantity'],
  ['1.34.3', { evictionSoftGracePeriod: { 'memory.available': '90' } }, 'It must be a duration'],
  ['1.34.3', { kubeReserved: { cpus: '1' } }, 'kubeReserved has no entry cpus. Did you mean cpu?'],
  ['1.34.3', { EventedPLEG: true }, 'write it under `featureGates`'],
] as const;

test.each(OBJECTIONABLE)('kubelet %s with %j: %s', (release, config, message) => {
  expect(objectionsOf(release, config)).toEqual([expect.stringContaining(message)]);
});

test.each([undefined, '1.28.9', '1.35.0', '1.40'])('nothing is guessed about kubelet %s', (release) => {
  expect(OBJECTIONABLE.flatMap(([, config]) => objectionsOf(release, config))).toEqual([]);
});

test.each([
  ['1.34.3', gates({ NodeSwap: true, EventedPLEG: false })],
  ['1.34.3', { cgroupsPerQOS: false, enforceNodeAllocatable: ['none'], logging: { format: 'json' } }],
  [
    '1.34.3',
    {
      evictionHard: { 'memory.available': '0.5Gi', 'nodefs.inodesFree': '7.5%', 'pid.available': '0%' },
      evictionSoft: { 'imagefs.available': '100%' },
      evictionSoftGracePeriod: { 'imagefs.available': '1m30s' },
      evictionMinimumReclaim: { 'memory.available': '0Mi' },
      systemReserved: { pid: '1000', 'ephemeral-storage': '1Gi' },
    },
  ],
  ['1.33.4', cpuOption('strict-cpu-reservation')],
  ['1.33.4', cpuOption('full-pcpus-only', { CPUManagerPolicyBetaOptions: false })],
  ['1.34.3', cpuOption('align-by-socket', { CPUManagerPolicyAlphaOptions: true })],
  ['1.34.3', cpuOption('align-by-socket', { AllAlpha: true })],
  ['1.34.3', { ...closest, topologyManagerPolicy: 'restricted' }],
  [
    '1.29.4',
    { cpuCFSQuotaPeriod: '0.1s', memoryThrottlingFactor: 0.9, memorySwap: {}, imageMaximumGCAge: '0s' },
  ],
])('kubelet %s takes %j', (release, config) => {
  expect(objectionsOf(release, config)).toEqual([]);
});

test.each([
  [{ failSwapOn: true }, { swapBytes: 2 ** 30 }, 'the node has swap'],
  [{ singleProcessOOMKill: false }, { cgroupVersion: 1 }, 'cannot be false on cgroup v1'],
  [{ topologyManagerPolicy: 'restricted' }, { cpus: 32, sockets: 16 }, 'at least 16 on this node'],
])('%j depends on the machine: %j', (config, machine, message) => {
  expect(objectionsOf('1.34.3', config)).toEqual([]);
  expect(objectionsOf('1.34.3', config, machineWith(machine))).toEqual([expect.stringContaining(message)]);
});
