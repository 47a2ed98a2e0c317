apiVersion: nodebench/v1
name: pytorch-wide-deep
description: Trains the wide-deep model in PyTorch. The example of a workload that runs from an image.
image: nodebench.local/pytorch-wide-deep:1
files: { /train.py: train.py }
command: [python3, /train.py]
args: [--steps, '{{steps}}', --batch, '{{batch}}']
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
memory: 1Gi
seconds: 4
timeout: 30m
metrics:
  time_s: { unit: s, better: lower }
  samples_per_s: { unit: samples/s, better: higher }
  step_p50_ms: { unit: ms, better: lower }
  step_p99_ms: { unit: ms, better: lower }
  loss: { unit: nats, better: lower }
primary: time_s
check: { field: verified }
