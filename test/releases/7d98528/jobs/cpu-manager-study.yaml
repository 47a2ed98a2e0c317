apiVersion: nodebench/v1
name: cpu-manager-study
description: The three experiments of the 2018 Kubernetes blog post on the CPU manager, scaled to the node.
# As in the post, the measured pod has half the node, and the aggressor one worker for each CPU. NAS kernels
# stand where it used PARSEC, and the built-in networks where it used TensorFlow.
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none }
  - name: static
    kubelet: { cpuManagerPolicy: static }
scenarios: [aggressor]
workloads:
  # 1. Beside an aggressor.
  - { name: npb-is }
  - { name: npb-mg }
  - { name: npb-ft }
  # 2. A compute-bound and a cache-bound program together, each Guaranteed in turn.
  - { name: npb-ep, scenarios: [aggressor, colocated], neighbour: { name: npb-cg } }
  - { name: npb-cg, scenarios: [aggressor, colocated], neighbour: { name: npb-ep } }
  # 3. Training with the node to itself.
  - { name: wide-deep, scenarios: [alone] }
  - { name: convnet, scenarios: [alone] }
