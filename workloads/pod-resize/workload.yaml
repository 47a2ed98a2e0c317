apiVersion: nodebench/v1
name: pod-resize
description: Raises a limit of running pods in place, and times each until its cgroup shows the new value.
driver: pod-resizes
params:
  # Each takes one of the host's 128 inotify instances.
  pods: { description: 'Pods to resize, one after another.', type: integer, min: 1, max: 30, default: 5 }
  resource:
    description: The limit to raise.
    default: cpu
    choices: { cpu: {}, memory: {} }
metrics:
  resize_p50_ms: { unit: ms, better: lower }
  resize_p90_ms: { unit: ms, better: lower }
  resize_p99_ms: { unit: ms, better: lower }
  resize_max_ms: { unit: ms, better: lower }
  resize_reported_p50_ms: { unit: ms, better: lower }
primary: resize_p50_ms
