apiVersion: nodebench/v1
name: policy-options
description: Each option of the static policy against the plain policy. It needs at least 3 CPUs.
kubelet:
  cpuManagerPolicy: static
  featureGates: { CPUManagerPolicyAlphaOptions: true }
variants:
  - name: static
  - name: full-pcpus-only
    kubelet: { cpuManagerPolicyOptions: { full-pcpus-only: 'true' } }
  - name: across-cores
    kubelet: { cpuManagerPolicyOptions: { distribute-cpus-across-cores: 'true' } }
  - name: across-numa
    kubelet: { cpuManagerPolicyOptions: { distribute-cpus-across-numa: 'true' } }
  - name: by-uncore-cache
    kubelet: { cpuManagerPolicyOptions: { prefer-align-cpus-by-uncorecache: 'true' } }
  - name: strict-reservation
    kubelet: { cpuManagerPolicyOptions: { strict-cpu-reservation: 'true' } }
scenarios: [alone, aggressor]
workloads:
  - { name: npb-cg }
  - { name: npb-ep }
