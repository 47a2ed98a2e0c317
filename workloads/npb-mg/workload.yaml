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
      W: { memory: 96Mi, seconds: 0.1 }
      A: { memory: 544Mi, seconds: 0.9 }
      B: { memory: 544Mi, seconds: 3 }
      C: { memory: 3840Mi, seconds: 25, timeout: 30m }
memory: 544Mi
seconds: 0.9
metrics:
  time_s: { unit: s, better: lower }
  mop_per_s: { unit: Mop/s, better: higher }
primary: time_s
check: { field: verified }
