apiVersion: nodebench/v1
name: release-regression
description: Whether pinned pods behave and perform under one kubelet as they do under another.
# For every variant, also those given with --variant.
kubelet: { cpuManagerPolicy: static }
variants:
  - { name: 1.32.3, kubernetes: 1.32.3 }
  - { name: 1.33.4, kubernetes: 1.33.4 }
scenarios: [aggressor]
workloads:
  # Without `cpus`, each pod takes half the node.
  - { name: npb-cg, params: { class: A }, scenarios: [alone, aggressor] }
  - { name: wide-deep }
  - { name: latency }
  - { name: pod-startup }
gate:
  threshold: 5%
