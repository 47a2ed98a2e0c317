const HEAD = { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration' };

/** What Go writes for the fields that a generator left alone. */
const ZEROS = {
  ...Object.fromEntries(
    `cpuManagerReconcilePeriod evictionPressureTransitionPeriod fileCheckFrequency httpCheckFrequency
     imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency nodeStatusUpdateFrequency runtimeRequestTimeout
     shutdownGracePeriod shutdownGracePeriodCriticalPods streamingConnectionIdleTimeout syncFrequency
     volumeStatsAggPeriod`
      .split(/\s+/)
      .map((field) => [field, '0s']),
  ),
  authorization: { webhook: { cacheAuthorizedTTL: '0s', cacheUnauthorizedTTL: '0s' } },
  containerRuntimeEndpoint: '',
  crashLoopBackOff: {},
  logging: { flushFrequency: 0, options: { json: { infoBufferSize: '0' } }, verbosity: 0 },
  memorySwap: {},
};

/** With the traits of kubeadm's file, OpenShift's and EKS's, in that order. */
export const NODE_FILES = {
  generated: {
    ...HEAD,
    ...ZEROS,
    authentication: { webhook: { cacheTTL: '0s' }, x509: { clientCAFile: '/etc/kubernetes/pki/ca.crt' } },
    cgroupDriver: 'systemd',
    clusterDomain: 'cluster.local',
    healthzPort: 10248,
    resolvConf: '/run/systemd/resolve/resolv.conf',
    rotateCertificates: true,
    staticPodPath: '/etc/kubernetes/manifests',
  },
  wrapped: {
    kind: 'KubeletConfig',
    spec: {
      kubeletConfig: {
        ...HEAD,
        ...ZEROS,
        authentication: { anonymous: {}, x509: {} },
        cpuManagerPolicy: 'static',
        kubeReserved: { memory: '200Mi' },
        memoryManagerPolicy: 'Static',
        reservedMemory: [{ numaNode: 0, limits: { memory: '300Mi' } }],
        reservedSystemCPUs: '0',
      },
    },
  },
  hardened: {
    ...HEAD,
    address: '0.0.0.0',
    cgroupRoot: '/',
    featureGates: { RotateKubeletServerCertificate: true },
    protectKernelDefaults: true,
    readOnlyPort: 0,
    serverTLSBootstrap: true,
  },
};
