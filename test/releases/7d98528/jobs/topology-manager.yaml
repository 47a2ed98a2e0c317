apiVersion: nodebench/v1
name: topology-manager
description: What aligning CPUs and memory on one NUMA node gives to memory-bound work.
kubelet: { cpuManagerPolicy: static }
variants:
  - name: none
    kubelet: { topologyManagerPolicy: none }
  - name: single-numa-node
    kubelet: { topologyManagerPolicy: single-numa-node }
  - name: with-memory-manager
    kubelet: { topologyManagerPolicy: single-numa-node, memoryManagerPolicy: Static }
scenarios: [alone, memory-aggressor]
workloads:
  - { name: npb-mg }
  - { name: npb-cg }
