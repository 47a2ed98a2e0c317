# yaml-language-server: $schema=../schemas/job.schema.json
#
# Does the static CPU manager policy change how fast these workloads run?
# `nodebench plan` checks this file and says how long it takes; `nodebench run` measures.
apiVersion: nodebench/v1
target: { provider: local }
rounds: 10

# Configurations of the node. The first is the baseline.
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none } # any KubeletConfiguration fields
  - name: static
    kubelet: { cpuManagerPolicy: static }
    # kubernetes: 1.33.4                  # another release of the kubelet
    # kubeletBinary: _output/bin/kubelet  # or your own build

# What runs beside each workload: alone, aggressor, memory-aggressor or colocated.
scenarios: [alone, aggressor]

workloads:
  - name: npb-cg
    params: { class: A }
  # - path: my-workload # a folder from `nodebench init workload`
  # - name: my-service
  #   image: registry.example/team/benchmark:1.0
  #   args: [--requests, 1000]
