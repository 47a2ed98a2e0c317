apiVersion: nodebench/v1
name: quick
description: A first look at the static CPU manager policy, beside a noisy neighbour.
target: { provider: auto }
rounds: 8
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none }
  - name: static
    kubelet: { cpuManagerPolicy: static }
scenarios: [aggressor]
workloads:
  # One CPU each, so that they take about half a second on any node.
  - { name: npb-cg, params: { class: A }, cpus: 1 }
  - { name: wide-deep, cpus: 1 }
