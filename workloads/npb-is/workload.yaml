apiVersion: nodebench/v1
name: npb-is
description: NAS IS, ranking integer keys; stresses scattered writes and memory bandwidth.
build:
  sources: [is.c, ranking.c, ../common/nas.c, ../common/options.c, ../common/report.c]
  flags: [-O3, -fopenmp]
  libraries: [m]
args: [--class, '{{class}}']
params:
  class:
    description: Problem size.
    default: A
    choices:
      S: { memory: 32Mi, seconds: 0.01 }
      W: { memory: 48Mi, seconds: 0.02 }
      A: { memory: 96Mi, seconds: 0.2 }
      B: { memory: 288Mi, seconds: 0.9 }
      C: { memory: 1Gi, seconds: 4 }
memory: 96Mi
seconds: 0.2
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
timed: [time_s, mop_per_s]
check: { field: verified }
