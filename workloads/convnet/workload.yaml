apiVersion: nodebench/v1
name: convnet
description: Trains a small residual network on synthetic images and checks its loss.
build:
  sources:
    - convnet.c
    - network.c
    - convolution.c
    - images.c
    - ../common/gemm.c
    - ../common/layers.c
    - ../common/training.c
    - ../common/options.c
    - ../common/report.c
  flags: [-O3, -fopenmp, -fno-math-errno, -fno-trapping-math]
  libraries: [m]
args: [--steps, '{{steps}}', --batch, '{{batch}}']
params:
  steps:
    description: Training steps.
    type: integer
    min: 30
    max: 100000
    default: 50
  batch:
    description: Images in a step. Each goes to one thread.
    type: integer
    min: 16
    max: 512
    default: 32
memory: 256Mi
seconds: 0.5
timeout: 30m
metrics:
  time_s: { unit: s, better: lower }
  samples_per_s: { unit: samples/s, better: higher }
  step_p50_ms: { unit: ms, better: lower }
  step_p99_ms: { unit: ms, better: lower }
  loss: { unit: nats, better: lower }
primary: time_s
timed: [time_s, samples_per_s]
check: { field: verified }
