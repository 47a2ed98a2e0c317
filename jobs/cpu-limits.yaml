# yaml-language-server: $schema=../schemas/job.schema.json
name: cpu-limits
description: Does a CPU limit hurt the tail latency of a server that, on average, stays below it?
variants:
  - name: no-limit
  - name: limit
    resources: { limits: { cpu: 500m } }
scenarios: [alone]
workloads:
  - name: http-server
    # With no memory limit, the pod is Burstable in both variants.
    resources: { requests: { cpu: 500m, memory: 128Mi } }
    threads: 2
    # Bursts, as when a caller fans out. Steady requests this far below the limit are rarely throttled.
    load: { params: { rate: 1000, burst: 100 } }
