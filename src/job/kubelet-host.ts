import { words } from './kubelet-fields.js';
import { valueAt, withoutPaths } from './kubelet-paths.js';

/** With another host's values for these, the node would not come up, or would reach into that host's files. */
const HOST_SETTINGS = words(`
  address authentication.anonymous authentication.x509.clientCAFile cgroupDriver cgroupRoot
  containerRuntimeEndpoint enableDebuggingHandlers enableServer imageServiceEndpoint kubeReservedCgroup
  kubeletCgroups port registerNode resolvConf rotateCertificates serverTLSBootstrap staticPodPath systemCgroups
  systemReservedCgroup tlsCertFile tlsPrivateKeyFile`);

/** These describe the host in a file taken from one, but a job can mean them. */
const HOST_SETTINGS_OF_FILES = words(`
  healthzBindAddress healthzPort podCIDR podLogsDir providerID registerWithTaints staticPodURL staticPodURLHeader
  tracing volumePluginDir`);

export function belongsToHost(path: string): boolean {
  return HOST_SETTINGS.includes(path) || HOST_SETTINGS_OF_FILES.includes(path);
}

/** The settings without those that the node keeps its own values for, and the names of those. */
export function withoutHostSettings(
  settings: Record<string, unknown>,
  isFromFile: (path: string) => boolean,
): { config: Record<string, unknown>; replaced: string[] } {
  const paths = [...HOST_SETTINGS, ...HOST_SETTINGS_OF_FILES.filter(isFromFile)];
  // Enforcing a reservation needs its cgroup, which is the host's.
  const enforced = settings.enforceNodeAllocatable;
  if (Array.isArray(enforced) && enforced.some((level) => /^(kube|system)-reserved/.test(String(level))))
    paths.push('enforceNodeAllocatable');
  const isGiven = (path: string): boolean =>
    !['""', '{}', '[]'].includes(JSON.stringify(valueAt(settings, path) ?? ''));
  return { config: withoutPaths(settings, paths), replaced: paths.filter(isGiven).sort() };
}
