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
      S: { memory: 48Mi, seconds: 0.07 }
      W: { memory: 48Mi, seconds: 0.14 }
      A: { memory: 48Mi, seconds: 1.1 }
      B: { memory: 48Mi, seconds: 4.5 }
      C: { memory: 48Mi, seconds: 18 }
memory: 48Mi
seconds: 1.1
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
check: { field: verified }
