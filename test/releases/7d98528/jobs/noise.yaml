apiVersion: nodebench/v1
name: noise
description: Two identical variants. Whatever differs is noise, which bounds the changes that this machine can detect.
variants:
  - name: first
  - name: second
scenarios: [alone]
workloads:
  - { name: npb-cg }
  - { name: wide-deep }
