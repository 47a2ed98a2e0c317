apiVersion: nodebench/v1
name: npb-ep
description: NAS EP, Gaussian random pairs; stresses the floating-point units and hardly touches memory.
build:
  sources: [ep.c, pairs.c, ../common/nas.c, ../common/options.c, ../common/report.c]
  flags: [-O3, -fopenmp, -fno-math-errno, -fno-trapping-math]
  libraries: [m]
args: [--class, '{{class}}']
params:
  class:
    description: Problem size.
    default: A
    choices:
      S: { memory: 48Mi, seconds: 0.09 }
      W: { memory: 48Mi, seconds: 0.18 }
      A: { memory: 48Mi, seconds: 1.4 }
      B: { memory: 48Mi, seconds: 6 }
      C: { memory: 48Mi, seconds: 22, timeout: 30m }
memory: 48Mi
seconds: 1.4
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
timed: [time_s, mop_per_s]
check: { field: verified }
