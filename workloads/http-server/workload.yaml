apiVersion: nodebench/v1
name: http-server
description: Answers HTTP requests from a pool of threads, with a fixed amount of work for each.
build:
  sources: [server.c, ../latency/walk.c, ../common/options.c]
  flags: [-O2, -fopenmp]
  libraries: []
args: [--work, '{{work}}']
port: 8080
load: { name: http-load }
params:
  work:
    description: Links that a request follows through a table.
    type: integer
    min: 1
    max: 100000000
    default: 50000
memory: 128Mi
seconds: 3
timeout: 15m
