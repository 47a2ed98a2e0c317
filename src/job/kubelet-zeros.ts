import { parseDurationMs } from '../base/duration.js';
import { isRecord } from '../base/record.js';
import { words } from './kubelet-fields.js';
import { valueAt, withoutPaths } from './kubelet-paths.js';

/**
 * Where the kubelet cannot tell zero from absent, and takes its default: pkg/kubelet/apis/config/v1beta1/defaults.go.
 * kubeadm and OpenShift write these zeros out. Elsewhere, as in `registryPullQPS`, zero is a value.
 */
const ZERO_MEANS_DEFAULT = words(`
  address authentication.webhook.cacheTTL authorization.mode authorization.webhook.cacheAuthorizedTTL
  authorization.webhook.cacheUnauthorizedTTL cgroupDriver configMapAndSecretChangeDetectionStrategy
  containerLogMaxSize containerRuntimeEndpoint contentType cpuManagerPolicy cpuManagerReconcilePeriod eventBurst
  evictionPressureTransitionPeriod fileCheckFrequency hairpinMode healthzBindAddress httpCheckFrequency
  imageMinimumGCAge imagePullCredentialsVerificationPolicy kubeAPIBurst logging.flushFrequency logging.format
  maxOpenFiles maxPods memoryManagerPolicy nodeLeaseDurationSeconds nodeStatusReportFrequency
  nodeStatusUpdateFrequency podLogsDir port registryBurst runtimeRequestTimeout streamingConnectionIdleTimeout
  syncFrequency topologyManagerPolicy topologyManagerScope volumePluginDir volumeStatsAggPeriod`);

export function withoutDefaultedZeros(settings: Record<string, unknown>): Record<string, unknown> {
  const zeros = ZERO_MEANS_DEFAULT.filter((path) => isZero(valueAt(settings, path)));
  const isUnlimited = typeof settings.podPidsLimit === 'number' && settings.podPidsLimit < 0;
  return { ...withoutPaths(settings, zeros), ...(isUnlimited && { podPidsLimit: -1 }) };
}

/** Go's zero value, in any of the ways that it is written. The kubelet leaves most out of what it reports. */
export function isZero(value: unknown): boolean {
  if (typeof value === 'string') return value === '' || value === '0' || parseDurationMs(value) === 0;
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isZero) : !value;
}
