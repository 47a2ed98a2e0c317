apiVersion: nodebench/v1
name: density
description: Creates idle pods in batches beside background pods, and times each until its container runs and it is seen Running.
driver: pod-starts
params:
  pods: { description: Pods to start and time., default: 10 }
  batch: { description: Pods created without waiting for each other to run., default: 10 }
  interval: { description: The pause between creations within a batch., default: 0s }
  background: { description: 'Idle pods started first, and not timed.', default: 10 }
  spread: { description: The period over which the pauses before batches are spread., default: 1s }
metrics:
  pod_start_p50_ms: { unit: ms, better: lower }
  pod_start_p90_ms: { unit: ms, better: lower }
  pod_start_p99_ms: { unit: ms, better: lower }
  pod_start_max_ms: { unit: ms, better: lower }
  container_start_p50_ms: { unit: ms, better: lower }
  container_start_p90_ms: { unit: ms, better: lower }
  container_start_p99_ms: { unit: ms, better: lower }
  container_start_max_ms: { unit: ms, better: lower }
  phase_kubelet_ms: { unit: ms, better: lower }
  phase_sandbox_ms: { unit: ms, better: lower }
  phase_container_ms: { unit: ms, better: lower }
  phase_report_ms: { unit: ms, better: lower }
  pods_per_s: { unit: pods/s, better: higher }
primary: pod_start_p50_ms
