apiVersion: nodebench/v1
name: probe-cost
description: What a readiness probe each second costs the kubelet and the runtime, for each kind of probe.
variants:
  - name: no-probe
  - name: http
    pod: { containers: [{ name: main, readinessProbe: { periodSeconds: 1, httpGet: { port: 8080 } } }] }
  - name: grpc
    pod: { containers: [{ name: main, readinessProbe: { periodSeconds: 1, grpc: { port: 8080 } } }] }
  - name: exec
    pod:
      { containers: [{ name: main, readinessProbe: { periodSeconds: 1, exec: { command: [/idler, ok] } } }] }
workloads:
  - { name: pod-probes, params: { probe: none, pods: 5 } }
