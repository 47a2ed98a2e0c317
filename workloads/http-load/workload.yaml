apiVersion: nodebench/v1
name: http-load
description: Sends requests to http-server on a fixed schedule, and times each from when it was due.
build:
  sources: [load.c, client.c, ../latency/walk.c, ../common/options.c, ../common/report.c]
  flags: [-O2]
  libraries: [m]
args:
  - --server
  - '{{server}}'
  - --rate
  - '{{rate}}'
  - --duration
  - '{{duration}}'
  - --connections
  - '{{connections}}'
  - --burst
  - '{{burst}}'
params:
  rate:
    description: Requests a second, on average. The gaps are random, and the same in every trial.
    type: integer
    min: 1
    max: 1000000
    default: 1000
  duration:
    description: Seconds of requests.
    type: number
    min: 0.01
    max: 600
    default: 3
  connections:
    description: A request takes the least busy one.
    type: integer
    min: 1
    max: 1000
    default: 16
  burst:
    description: Requests that arrive together, as when a caller fans out. The rate stays the same.
    type: integer
    min: 1
    max: 1000000
    default: 1
memory: 128Mi
seconds: 3
timeout: 15m
metrics:
  p50_ms: { unit: ms, better: lower }
  p99_ms: { unit: ms, better: lower }
  requests_per_s: { unit: requests/s, better: higher }
  send_lag_p99_ms: { unit: ms, better: lower }
primary: p99_ms
check: { field: verified }
