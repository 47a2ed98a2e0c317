apiVersion: nodebench/v1
name: aggressor
description: The noisy neighbour of the aggressor scenarios. It runs until stopped, so a job cannot list it.
build:
  sources: [aggressor.c]
  flags: [-O3, -pthread]
metrics:
  work_per_s: { unit: work/s, better: higher }
primary: work_per_s
