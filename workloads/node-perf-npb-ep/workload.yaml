# The image, command and memory of test/e2e_node/perf/workloads/npb_ep.go in kubernetes/kubernetes.
apiVersion: nodebench/v1
name: node-perf-npb-ep
description: Upstream's node-perf image of NAS EP, class D.
image: registry.k8s.io/e2e-test-images/node-perf/npb-ep:1.6.0
command: [/bin/sh, -c, /ep.D.x]
memory: 48Gi
# Not measured: upstream's time limit, which is for 15 CPUs.
seconds: 600
timeout: 3h
metrics:
  time_s: { unit: s, better: lower, pattern: '^ *Time in seconds *= *(\S+)' }
  mop_per_s: { unit: Mop/s, better: higher, pattern: '^ *Mop/s total *= *(\S+)' }
primary: time_s
check: { pattern: '^ *Verification *= *SUCCESSFUL' }
