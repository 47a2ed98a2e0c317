apiVersion: nodebench/v1
name: runtimes
description: Whether pods start sooner, and programs run any differently, under crun than under runc.
variants:
  - { name: runc, runtime: { oci: runc } }
  - { name: crun, runtime: { oci: crun } }
scenarios: [alone]
workloads:
  - { name: pod-startup }
  # An OCI runtime is gone once the container runs, so this one should not change.
  - { name: npb-cg, params: { class: A } }
