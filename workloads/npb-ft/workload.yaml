apiVersion: nodebench/v1
name: npb-ft
description: NAS FT, 3-D Fourier transforms; stresses floating point, caches and strided memory access.
build:
  sources: [ft.c, field.c, fft.c, problems.c, ../common/nas.c, ../common/options.c, ../common/report.c]
  flags: [-O3, -fopenmp]
  libraries: [m]
args: [--class, '{{class}}']
params:
  class:
    description: Problem size.
    default: A
    choices:
      S: { memory: 64Mi, seconds: 0.02 }
      W: { memory: 80Mi, seconds: 0.05 }
      A: { memory: 352Mi, seconds: 0.8 }
      B: { memory: 1200Mi, seconds: 9 }
      C: { memory: 4608Mi, seconds: 45, timeout: 30m }
memory: 352Mi
seconds: 0.8
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
timed: [time_s, mop_per_s]
check: { field: verified }
