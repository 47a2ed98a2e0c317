apiVersion: nodebench/v1
name: evented-pleg
description: Pod start latency and daemon usage when the kubelet hears of containers from the runtime instead of polling it.
variants:
  - name: generic
  - name: evented
    kubelet: { featureGates: { EventedPLEG: true } }
workloads:
  - { name: pod-startup }
