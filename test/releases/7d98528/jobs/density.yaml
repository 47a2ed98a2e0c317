apiVersion: nodebench/v1
name: density
description: Pod start latency, and what the kubelet and the runtime use, with and without the static policy.
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none }
  - name: static
    kubelet: { cpuManagerPolicy: static }
# Upstream's two gated density cases, with its limits.
workloads:
  - { name: density, as: batch, params: { pods: 10, batch: 10, background: 0 } }
  - { name: pod-startup, as: sequence, params: { pods: 10, background: 50 } }
gate:
  limits:
    - { workload: batch, metric: pod_start_p99_ms, max: 20000 }
    - { workload: sequence, metric: pod_start_p99_ms, max: 10000 }
