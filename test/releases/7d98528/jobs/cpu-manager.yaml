apiVersion: nodebench/v1
name: cpu-manager
description: What the static policy changes, and how much of that is only the loss of the CFS quota.
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none }
  # From 1.33 a pinned pod also has no CFS quota. This variant tells the two effects apart.
  - name: none-no-quota
    kubelet: { cpuManagerPolicy: none, cpuCFSQuota: false }
  - name: static
    kubelet: { cpuManagerPolicy: static }
scenarios: [alone, aggressor]
workloads:
  - { name: npb-cg, params: { class: A } }
  - { name: wide-deep }
  - { name: latency }
