apiVersion: nodebench/v1
name: npb-cg
description: NAS CG, conjugate gradients on a sparse matrix; stresses caches and thread synchronisation.
build:
  sources: [cg.c, generate.c, multiply.c, ../common/nas.c, ../common/options.c, ../common/report.c]
  flags: [-O3, -fopenmp]
  libraries: [m]
args: [--class, '{{class}}']
params:
  class:
    description: Problem size.
    default: A
    choices:
      S: { memory: 32Mi, seconds: 0.02 }
      W: { memory: 48Mi, seconds: 0.13 }
      A: { memory: 64Mi, seconds: 0.6 }
      B: { memory: 256Mi, seconds: 30, timeout: 30m }
      C: { memory: 640Mi, seconds: 75, timeout: 30m }
memory: 64Mi
seconds: 0.6
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
timed: [time_s, mop_per_s]
check: { field: verified }
