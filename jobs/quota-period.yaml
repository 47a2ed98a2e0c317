# yaml-language-server: $schema=../schemas/job.schema.json
name: quota-period
description: Which CFS quota period gives a server with a CPU limit its best tail latency?
kubelet:
  featureGates: { CustomCPUCFSQuotaPeriod: true }
sweep:
  kubelet.cpuCFSQuotaPeriod: [100ms, 50ms, 25ms, 10ms]
scenarios: [alone]
workloads:
  - name: http-server
    resources: { requests: { cpu: 500m }, limits: { cpu: 500m } }
    threads: 2
    load: { params: { rate: 1000, burst: 100 } }
