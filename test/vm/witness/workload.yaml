name: witness
description: Uses known amounts of memory and CPU time, and says which NUMA node its memory came from.
build: { sources: [witness.c], flags: [-O2] }
args: ['{{mebibytes}}']
params:
  mebibytes: { default: 48 }
memory: 128Mi
timeout: 5m
metrics:
  numa_node: { unit: count }
primary: wall_s
