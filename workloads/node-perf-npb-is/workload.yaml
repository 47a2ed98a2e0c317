# The image, command and memory of test/e2e_node/perf/workloads/npb_is.go in kubernetes/kubernetes.
apiVersion: nodebench/v1
name: node-perf-npb-is
description: Upstream's node-perf image of NAS IS, class D.
image: registry.k8s.io/e2e-test-images/node-perf/npb-is:1.7.0
command: [/bin/sh, -c, /is.D.x]
memory: 48Gi
# Not measured: upstream's time limit, which is for 16 CPUs.
seconds: 240
timeout: 1h
metrics:
  time_s: { unit: s, better: lower, pattern: '^ *Time in seconds *= *(\S+)' }
  mop_per_s: { unit: Mop/s, better: higher, pattern: '^ *Mop/s total *= *(\S+)' }
primary: time_s
check: { pattern: '^ *Verification *= *SUCCESSFUL' }
