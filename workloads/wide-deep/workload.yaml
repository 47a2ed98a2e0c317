apiVersion: nodebench/v1
name: wide-deep
description: Trains a wide-and-deep classifier (embeddings, dense layers, Adam) and checks its loss.
build:
  sources:
    - wide-deep.c
    - model.c
    - synthetic.c
    - adult.c
    - ../common/gemm.c
    - ../common/layers.c
    - ../common/training.c
    - ../common/options.c
    - ../common/report.c
  flags: [-O3, -fopenmp, -fno-math-errno, -fno-trapping-math]
  libraries: [m]
args: [--steps, '{{steps}}', --batch, '{{batch}}', --data, '{{data}}']
params:
  steps:
    description: Training steps.
    type: integer
    min: 20
    max: 100000
    default: 100
  batch:
    description: Rows in a step. Raise it for many threads.
    type: integer
    min: 128
    max: 4096
    default: 256
  data:
    description: A folder with the UCI Adult files adult.data and adult.test. Without it the data is synthetic.
    type: folder
memory: 192Mi
seconds: 0.5
timeout: 30m
metrics:
  time_s: { unit: s, better: lower }
  samples_per_s: { unit: samples/s, better: higher }
  step_p50_ms: { unit: ms, better: lower }
  step_p99_ms: { unit: ms, better: lower }
  loss: { unit: nats, better: lower }
  accuracy_ratio: { unit: ratio, better: higher, optional: true }
primary: time_s
timed: [time_s, samples_per_s]
check: { field: verified }
