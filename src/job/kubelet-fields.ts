// KubeletConfiguration as of Kubernetes 1.34, to catch typos. Other fields pass through to the kubelet.

export const words = (text: string): readonly string[] => text.trim().split(/\s+/);

export const BOOLEAN_FIELDS = words(`
  cgroupsPerQOS cpuCFSQuota enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler
  enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery
  failCgroupV1 failSwapOn kernelMemcgNotification localStorageCapacityIsolation makeIPTablesUtilChains
  mergeDefaultEvictionSettings protectKernelDefaults registerNode rotateCertificates runOnce seccompDefault
  serializeImagePulls serverTLSBootstrap singleProcessOOMKill`);

export const NUMBER_FIELDS = words(`
  containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort
  imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIBurst
  kubeAPIQPS maxOpenFiles maxParallelImagePulls maxPods memoryThrottlingFactor nodeLeaseDurationSeconds
  nodeStatusMaxImages oomScoreAdj podPidsLimit podsPerCore port readOnlyPort registryBurst registryPullQPS`);

export const DURATION_FIELDS = words(`
  containerLogMonitorInterval cpuCFSQuotaPeriod cpuManagerReconcilePeriod evictionPressureTransitionPeriod
  fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency
  nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods
  streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`);

/** Mappings whose values are all text, even `true` and `1`. */
export const TEXT_MAP_FIELDS = words(`
  cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod kubeReserved
  qosReserved systemReserved topologyManagerPolicyOptions`);

/** Fields that are mappings with keys of their own. */
export const NESTED_FIELDS: Record<string, readonly string[]> = {
  authentication: words('anonymous webhook x509'),
  authorization: words('mode webhook'),
  crashLoopBackOff: words('maxContainerRestartPeriod'),
  logging: words('flushFrequency format options verbosity vmodule'),
  memorySwap: words('swapBehavior'),
  tracing: words('endpoint samplingRatePerMillion'),
  userNamespaces: words('idsPerPod'),
};

export const LIST_FIELDS = words('allowedUnsafeSysctls clusterDNS enforceNodeAllocatable tlsCipherSuites');

const OTHER_FIELDS = words(`
  address allowedUnsafeSysctls apiVersion authentication authorization cgroupDriver cgroupRoot clusterDNS
  clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxSize containerRuntimeEndpoint
  contentType cpuManagerPolicy crashLoopBackOff enforceNodeAllocatable featureGates hairpinMode
  healthzBindAddress imagePullCredentialsVerificationPolicy imageServiceEndpoint kind kubeReservedCgroup
  kubeletCgroups logging memoryManagerPolicy memorySwap podCIDR podLogsDir preloadedImagesVerificationAllowlist
  providerID registerWithTaints reservedMemory reservedSystemCPUs resolvConf showHiddenMetricsForVersion
  shutdownGracePeriodByPodPriority staticPodPath staticPodURL staticPodURLHeader systemCgroups
  systemReservedCgroup tlsCertFile tlsCipherSuites tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy
  topologyManagerScope tracing userNamespaces volumePluginDir`);

export const KUBELET_FIELDS: readonly string[] = [
  ...BOOLEAN_FIELDS,
  ...NUMBER_FIELDS,
  ...DURATION_FIELDS,
  ...TEXT_MAP_FIELDS,
  ...OTHER_FIELDS,
];

export const FIELD_CHOICES = new Map([
  ['cpuManagerPolicy', words('none static')],
  ['memoryManagerPolicy', words('None Static')],
  ['topologyManagerPolicy', words('none best-effort restricted single-numa-node')],
  ['topologyManagerScope', words('container pod')],
]);

/** The static CPU policy's options. Each is true or false. */
export const CPU_OPTIONS = words(`
  align-by-socket distribute-cpus-across-cores distribute-cpus-across-numa full-pcpus-only
  prefer-align-cpus-by-uncorecache strict-cpu-reservation`);

export const TOPOLOGY_OPTIONS = words('max-allowable-numa-nodes prefer-closest-numa-nodes');
