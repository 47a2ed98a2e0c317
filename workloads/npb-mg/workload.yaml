apiVersion: nodebench/v1
name: npb-mg
description: NAS MG, multigrid on a 3-D grid; stresses memory bandwidth.
build:
  sources:
    [mg.c, grid.c, operators.c, sweep.c, charges.c, ../common/nas.c, ../common/options.c, ../common/report.c]
  flags: [-O3, -fopenmp]
  libraries: [m]
args: [--class, '{{class}}']
params:
  class:
    description: Problem size.
    default: A
    choices:
      S: { memory: 32Mi, seconds: 0.01 }
      W: { memory: 96Mi, seconds: 0.07 }
      A: { memory: 544Mi, seconds: 0.6 }
      B: { memory: 544Mi, seconds: 2.5 }
      C: { memory: 3840Mi, seconds: 28, timeout: 30m }
memory: 544Mi
seconds: 0.6
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
timed: [time_s, mop_per_s]
check: { field: verified }
