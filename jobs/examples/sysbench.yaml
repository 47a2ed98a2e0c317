description: Does the static policy speed sysbench up beside a busy neighbour? Needs Debian's sysbench.
variants:
  - name: none
  - { name: static, kubelet: { cpuManagerPolicy: static } }
scenarios: [aggressor]
workloads:
  - name: sysbench
    binary: /usr/bin/sysbench
    args: [cpu, --time=1, run]
    cpus: 1
    metrics:
      events_per_s: { unit: events/s, better: higher, pattern: 'events per second: +([\d.]+)' }
