apiVersion: nodebench/v1
name: latency
description: Serves requests at a fixed rate and times each from when it was due.
build:
  sources: [latency.c, walk.c, ../common/options.c, ../common/report.c]
  flags: [-O2, -fopenmp]
  libraries: [m]
args: [--rate, '{{rate}}', --duration, '{{duration}}', --work, '{{work}}', --wait, '{{wait}}']
params:
  rate:
    description: Requests a second over all threads.
    type: integer
    min: 1
    max: 1000000
    default: 1000
  duration:
    description: Seconds of requests.
    type: number
    min: 0.01
    max: 600
    default: 2
  work:
    description: Links that a request follows through a table.
    type: integer
    min: 1
    max: 100000000
    default: 50000
  wait:
    description: What an idle thread does. Polling spends CPU quota; sleeping adds the wake-up to the latency.
    default: poll
    choices: { poll: {}, sleep: {} }
memory: 128Mi
seconds: 2
timeout: 15m
metrics:
  p50_ms: { unit: ms, better: lower }
  p99_ms: { unit: ms, better: lower }
  p999_ms: { unit: ms, better: lower }
  max_ms: { unit: ms, better: lower }
primary: p99_ms
check: { field: verified }
