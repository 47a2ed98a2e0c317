apiVersion: nodebench/v1
name: small
target: { provider: process }
variants: [{ name: a }, { name: b }]
scenarios: [alone]
workloads:
  - { name: npb-cg, params: { class: S }, cpus: 1 }
