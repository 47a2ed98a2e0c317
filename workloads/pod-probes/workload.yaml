apiVersion: nodebench/v1
name: pod-probes
description: Holds idle pods with a readiness probe, and gives what the kubelet and the runtime use for each.
driver: pod-probes
params:
  pods: { description: Pods to hold., type: integer, min: 1, default: 10 }
  probe:
    description: The kind of probe.
    default: exec
    choices: { exec: {}, http: {}, grpc: {}, none: {} }
  period: { description: The probe's period in whole seconds., default: 1s }
  duration: { description: How long to measure., default: 10s }
metrics:
  daemon_cpu_per_pod_millicores: { unit: millicores, better: lower }
  kubelet_cpu_per_pod_millicores: { unit: millicores, better: lower }
  runtime_cpu_per_pod_millicores: { unit: millicores, better: lower }
  kubelet_memory_per_pod_bytes: { unit: bytes, better: lower }
  runtime_memory_per_pod_bytes: { unit: bytes, better: lower }
primary: daemon_cpu_per_pod_millicores
