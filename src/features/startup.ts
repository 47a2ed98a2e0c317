import { parseDurationMs } from '../base/duration.js';
import { FIELD_CHOICES, KUBELET_FIELDS, words } from '../job/kubelet-fields.js';
import { valueAt } from '../job/kubelet-paths.js';
import { keysOf } from '../job/kubelet-settings.js';
import { isZero } from '../job/kubelet-zeros.js';
import { isGate, isGateOn, knownMinor, rejectedGates } from './gates.js';
import { badEntries } from './map-entries.js';
import type { NodeSketch, Objection } from './objection.js';
import { rejectedOptions } from './policy-options.js';

// What keeps a kubelet from starting, mostly from pkg/kubelet/apis/config/validation.

/** The minor version that brought a field, where that is within the tables. */
const FIELD_SINCE: Record<string, number> = {
  containerLogMaxWorkers: 30,
  containerLogMonitorInterval: 30,
  podLogsDir: 30,
  failCgroupV1: 31,
  crashLoopBackOff: 32,
  singleProcessOOMKill: 32,
  imagePullCredentialsVerificationPolicy: 33,
  mergeDefaultEvictionSettings: 33,
  preloadedImagesVerificationAllowlist: 33,
  userNamespaces: 33,
};

const FIELD_GATES: Record<string, string> = {
  cpuCFSQuotaPeriod: 'CustomCPUCFSQuotaPeriod',
  crashLoopBackOff: 'KubeletCrashLoopBackOffMax',
  enableSystemLogQuery: 'NodeLogQuery',
  imageMaximumGCAge: 'ImageMaximumGCAge',
  imagePullCredentialsVerificationPolicy: 'KubeletEnsureSecretPulledImages',
  memorySwap: 'NodeSwap',
  preloadedImagesVerificationAllowlist: 'KubeletEnsureSecretPulledImages',
  shutdownGracePeriod: 'GracefulNodeShutdown',
  shutdownGracePeriodByPodPriority: 'GracefulNodeShutdownBasedOnPodPriority',
};

const OTHER_CHOICES = {
  configMapAndSecretChangeDetectionStrategy: words('Get Cache Watch'),
  hairpinMode: words('promiscuous-bridge hairpin-veth none'),
  'logging.format': words('text json'),
};

const NOT_NEGATIVE = [0, Infinity, '0 or more'] as const;
/** Durations are in milliseconds. */
const RANGES: Record<string, readonly [min: number, max: number, inWords: string]> = {
  containerLogMaxFiles: [2, Infinity, '2 or more'],
  containerLogMaxWorkers: [1, Infinity, '1 or more'],
  containerLogMonitorInterval: [3000, Infinity, '3s or more'],
  cpuCFSQuotaPeriod: [1, 1000, 'from 1ms to 1s'],
  'crashLoopBackOff.maxContainerRestartPeriod': [1000, 300_000, 'from 1s to 5m'],
  eventBurst: NOT_NEGATIVE,
  eventRecordQPS: NOT_NEGATIVE,
  imageGCHighThresholdPercent: [0, 100, 'from 0 to 100'],
  imageGCLowThresholdPercent: [0, 100, 'from 0 to 100'],
  kubeAPIBurst: NOT_NEGATIVE,
  kubeAPIQPS: NOT_NEGATIVE,
  maxOpenFiles: NOT_NEGATIVE,
  maxParallelImagePulls: [1, Infinity, '1 or more'],
  maxPods: NOT_NEGATIVE,
  memoryThrottlingFactor: [Number.MIN_VALUE, 1, 'above 0 and at most 1'],
  nodeLeaseDurationSeconds: NOT_NEGATIVE,
  nodeStatusMaxImages: [-1, Infinity, '-1 or more'],
  oomScoreAdj: [-1000, 1000, 'from -1000 to 1000'],
  podsPerCore: NOT_NEGATIVE,
  readOnlyPort: [0, 65_535, 'from 0 to 65535'],
  registryBurst: NOT_NEGATIVE,
  registryPullQPS: NOT_NEGATIVE,
};

/** Why a released kubelet would not start. Empty for one that the tables do not cover. */
export function startupObjections(node: NodeSketch): Objection[] {
  const minor = knownMinor(node);
  const general = [...rejectedGates(node), ...rejectedOptions(node)];
  if (minor === undefined) return general;
  return [
    ...general,
    ...closedGates(node),
    ...outOfRange(node),
    ...badChoices(node, minor),
    ...badEntries(node),
    ...clashes(node, minor),
  ];
}

/** Fields that this release lacks. It would log them and start without. */
export function unknownFields(node: Pick<NodeSketch, 'config' | 'release'>): Objection[] {
  const minor = knownMinor(node) ?? Infinity;
  return Object.keys(node.config).flatMap((field) => {
    const since = KUBELET_FIELDS.includes(field) ? (FIELD_SINCE[field] ?? 0) : Infinity;
    const advice = isGate(field)
      ? 'It is a gate: write it under `featureGates`.'
      : 'Leave it out, or name your build as kubeletBinary.';
    const hint = since < Infinity ? `It came in 1.${since}.` : advice;
    return minor < since
      ? [{ setting: field, reason: `kubelet ${node.release} has no setting ${field}`, hint }]
      : [];
  });
}

/** A number, or a duration in milliseconds. */
export function amountAt({ config }: Pick<NodeSketch, 'config'>, path: string): number | undefined {
  const value = valueAt(config, path);
  return typeof value === 'string' ? parseDurationMs(value) : (value as number | undefined);
}

function closedGates(node: NodeSketch): Objection[] {
  return Object.entries(FIELD_GATES).flatMap(([setting, gate]) => {
    const isSet =
      setting === 'cpuCFSQuotaPeriod'
        ? (amountAt(node, setting) ?? 100) !== 100
        : !isZero(node.config[setting]);
    if (!isSet || isGateOn(node, gate) !== false) return [];
    const hint = `Add \`featureGates: { ${gate}: true }\`.`;
    return [{ setting, reason: `${setting} needs the feature gate ${gate}`, hint }];
  });
}

function outOfRange(node: NodeSketch): Objection[] {
  return Object.entries(RANGES).flatMap(([setting, [min, max, inWords]]) => {
    const amount = amountAt(node, setting) ?? min;
    const reason = `${setting} is ${String(valueAt(node.config, setting))}`;
    return amount < min || amount > max ? [{ setting, reason, hint: `It must be ${inWords}.` }] : [];
  });
}

function badChoices({ config }: NodeSketch, minor: number): Objection[] {
  const swap = ['LimitedSwap', minor < 30 ? 'UnlimitedSwap' : 'NoSwap'];
  return [
    ...FIELD_CHOICES,
    ...Object.entries(OTHER_CHOICES),
    ['memorySwap.swapBehavior', swap] as const,
  ].flatMap(([setting, choices]) => {
    const value = valueAt(config, setting);
    if (!value || choices.some((choice) => choice === value)) return [];
    const reason = `${setting} cannot be ${JSON.stringify(value)}`;
    return [{ setting, reason, hint: `Use one of: ${choices.join(', ')}.` }];
  });
}

function clashes(node: NodeSketch, minor: number): Objection[] {
  const { config, machine } = node;
  const amount = (path: string, otherwise = 0): number => amountAt(node, path) ?? otherwise;
  const graceless = keysOf(config, 'evictionSoft').find(
    (signal) => !keysOf(config, 'evictionSoftGracePeriod').includes(signal),
  );
  const enforced = [config.enforceNodeAllocatable ?? 'pods'].flat();
  const brief = ['shutdownGracePeriod', 'shutdownGracePeriodCriticalPods'].find(
    (path) => amount(path) > 0 && amount(path) < 1000,
  );
  const rules: [applies: unknown, setting: string, reason: string, hint: string][] = [
    [
      amount('imageGCLowThresholdPercent', 80) >= amount('imageGCHighThresholdPercent', 100),
      'imageGCHighThresholdPercent' in config ? 'imageGCHighThresholdPercent' : 'imageGCLowThresholdPercent',
      'imageGCLowThresholdPercent is not below imageGCHighThresholdPercent',
      'Set both. The low one is 80 by default.',
    ],
    [
      config.serializeImagePulls && amount('maxParallelImagePulls') > 1,
      'maxParallelImagePulls',
      'maxParallelImagePulls is above 1, and image pulls are serialized',
      'Set `serializeImagePulls: false`.',
    ],
    [
      amount('shutdownGracePeriodCriticalPods') > amount('shutdownGracePeriod'),
      'shutdownGracePeriodCriticalPods',
      'shutdownGracePeriodCriticalPods is longer than shutdownGracePeriod',
      'The second includes the first.',
    ],
    [brief, brief ?? '', `${brief} is under a second`, 'It must be 0s, or 1s or more.'],
    [
      amount('shutdownGracePeriod') > 0 && !isZero(config.shutdownGracePeriodByPodPriority),
      'shutdownGracePeriodByPodPriority',
      'shutdownGracePeriod and shutdownGracePeriodByPodPriority exclude each other',
      'Keep one of the two.',
    ],
    [
      amount('imageMaximumGCAge') > 0 && amount('imageMaximumGCAge') <= amount('imageMinimumGCAge', 120_000),
      'imageMaximumGCAge',
      'imageMaximumGCAge is not above imageMinimumGCAge',
      'The second is 2m by default.',
    ],
    [
      enforced.some((level) => level !== 'pods' && (level !== 'none' || enforced.length > 1)),
      'enforceNodeAllocatable',
      `enforceNodeAllocatable cannot be ${JSON.stringify(enforced)}`,
      'Use [pods], [none] or [].',
    ],
    [
      config.cgroupsPerQOS === false && (minor === 29 ? enforced.length > 0 : enforced.includes('pods')),
      'cgroupsPerQOS',
      'cgroupsPerQOS is off, and enforceNodeAllocatable needs it',
      'Add `enforceNodeAllocatable: []`.',
    ],
    [
      config.enableSystemLogQuery && config.enableSystemLogHandler === false,
      'enableSystemLogQuery',
      'enableSystemLogQuery needs enableSystemLogHandler',
      'Turn both on, or both off.',
    ],
    [
      graceless,
      'evictionSoft',
      `evictionSoft has no grace period for ${graceless}`,
      'Add it to evictionSoftGracePeriod.',
    ],
    [
      config.failSwapOn && machine.swapBytes,
      'failSwapOn',
      'failSwapOn is set, and the node has swap',
      'Add `kubelet: { failSwapOn: false }`, or turn swap off.',
    ],
    [
      config.singleProcessOOMKill === false && machine.cgroupVersion === 1,
      'singleProcessOOMKill',
      'singleProcessOOMKill cannot be false on cgroup v1',
      'Use a cgroup v2 machine, or add `kubelet: { singleProcessOOMKill: null }`.',
    ],
  ];
  return rules.flatMap(([applies, setting, reason, hint]) => (applies ? [{ setting, reason, hint }] : []));
}
