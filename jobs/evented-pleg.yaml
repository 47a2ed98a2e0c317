apiVersion: nodebench/v1
name: evented-pleg
description: Pod start latency and daemon usage when the kubelet hears of containers from the runtime instead of polling it.
variants:
  - name: generic
  - name: evented
    kubelet: { featureGates: { EventedPLEG: true } }
workloads:
  # With events, the kubelet's slow period is the 5 s refresh of its pod cache. Pods must arrive at all points of it.
  - { name: pod-startup, params: { spread: 5s } }
