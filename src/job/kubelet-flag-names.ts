import { KUBELET_FIELDS, words } from './kubelet-fields.js';

// The kubelet's flags, from `kubelet --help` of 1.29 to 1.34.

/** Flags that are not named after their setting. */
const RENAMED: Record<string, string> = {
  'anonymous-auth': 'authentication.anonymous',
  'authentication-token-webhook': 'authentication.webhook.enabled',
  'authentication-token-webhook-cache-ttl': 'authentication.webhook.cacheTTL',
  'authorization-mode': 'authorization.mode',
  'authorization-webhook-cache-authorized-ttl': 'authorization.webhook.cacheAuthorizedTTL',
  'authorization-webhook-cache-unauthorized-ttl': 'authorization.webhook.cacheUnauthorizedTTL',
  'client-ca-file': 'authentication.x509.clientCAFile',
  'contention-profiling': 'enableContentionProfiling',
  'event-qps': 'eventRecordQPS',
  'fail-cgroupv1': 'failCgroupV1',
  'image-gc-high-threshold': 'imageGCHighThresholdPercent',
  'image-gc-low-threshold': 'imageGCLowThresholdPercent',
  'kube-api-content-type': 'contentType',
  'kube-api-qps': 'kubeAPIQPS',
  'log-flush-frequency': 'logging.flushFrequency',
  'log-json-info-buffer-size': 'logging.options.json.infoBufferSize',
  'log-json-split-stream': 'logging.options.json.splitStream',
  'log-text-info-buffer-size': 'logging.options.text.infoBufferSize',
  'log-text-split-stream': 'logging.options.text.splitStream',
  'logging-format': 'logging.format',
  'make-iptables-util-chains': 'makeIPTablesUtilChains',
  'manifest-url': 'staticPodURL',
  'manifest-url-header': 'staticPodURLHeader',
  'minimum-image-ttl-duration': 'imageMinimumGCAge',
  'pod-manifest-path': 'staticPodPath',
  'pod-max-pids': 'podPidsLimit',
  'registry-qps': 'registryPullQPS',
  'reserved-cpus': 'reservedSystemCPUs',
  'rotate-server-certificates': 'serverTLSBootstrap',
  runonce: 'runOnce',
  v: 'logging.verbosity',
  vmodule: 'logging.vmodule',
};

const FIELDS_WITHOUT_FLAG = words(`
  apiVersion authentication authorization configMapAndSecretChangeDetectionStrategy containerLogMaxWorkers
  containerLogMonitorInterval crashLoopBackOff enableDebugFlagsHandler enableProfilingHandler
  enableSystemLogHandler enableSystemLogQuery imageMaximumGCAge imagePullCredentialsVerificationPolicy
  iptablesDropBit iptablesMasqueradeBit kind logging maxParallelImagePulls memorySwap memoryThrottlingFactor
  mergeDefaultEvictionSettings nodeLeaseDurationSeconds nodeStatusReportFrequency podLogsDir
  preloadedImagesVerificationAllowlist showHiddenMetricsForVersion shutdownGracePeriod
  shutdownGracePeriodByPodPriority shutdownGracePeriodCriticalPods singleProcessOOMKill tracing userNamespaces`);

const namedAfterField = KUBELET_FIELDS.filter(
  (field) => !FIELDS_WITHOUT_FLAG.includes(field) && !Object.values(RENAMED).includes(field),
).map((field): [string, string] => [
  field.replace(/(?<=[a-z])[A-Z]|[A-Z](?=[a-z])/g, '-$&').toLowerCase(),
  field,
]);

/** The path of the setting that each flag overrides. */
export const FLAG_SETTINGS: ReadonlyMap<string, string> = new Map([
  ...namedAfterField,
  ...Object.entries(RENAMED),
]);

/** Flags without a setting that name a host's files, addresses or cloud. */
export const HOST_FLAGS = words(`
  boot-id-file bootstrap-kubeconfig cert-dir cloud-config cloud-provider container-hints containerd
  containerd-namespace exit-on-lock-contention experimental-mounter-path hostname-override
  image-credential-provider-bin-dir image-credential-provider-config kubeconfig lock-file machine-id-file node-ip
  pod-infra-container-image register-schedulable root-dir runtime-cgroups`);

const OTHER_FLAGS = words(`
  application-metrics-count-limit enable-load-reader event-storage-age-limit event-storage-event-limit
  experimental-allocatable-ignore-eviction global-housekeeping-interval housekeeping-interval
  keep-terminated-pod-volumes log-cadvisor-usage maximum-dead-containers maximum-dead-containers-per-container
  minimum-container-ttl-duration node-labels storage-driver-buffer-duration storage-driver-db storage-driver-host
  storage-driver-password storage-driver-secure storage-driver-table storage-driver-user`);

export const KUBELET_FLAGS: readonly string[] = [...FLAG_SETTINGS.keys(), ...HOST_FLAGS, ...OTHER_FLAGS];

/** The first and last minor version of a flag that not all of them have. */
const FLAG_MINORS: Record<string, [number, number]> = {
  'fail-cgroupv1': [31, Infinity],
  'keep-terminated-pod-volumes': [0, 30],
  'log-text-info-buffer-size': [30, Infinity],
  'log-text-split-stream': [30, Infinity],
};

export function flagsOfMinor(minor: number): string[] {
  return KUBELET_FLAGS.filter((flag) => {
    const [first, last] = FLAG_MINORS[flag] ?? [minor, minor];
    return minor >= first && minor <= last;
  });
}

/** Flags that need no value, beside those of the boolean fields. */
export const SWITCHES = words(`
  anonymous-auth authentication-token-webhook enable-load-reader exit-on-lock-contention
  experimental-allocatable-ignore-eviction keep-terminated-pod-volumes log-cadvisor-usage log-json-split-stream
  log-text-split-stream register-schedulable storage-driver-secure`);
