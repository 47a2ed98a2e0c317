description: Does the static policy shorten wake-ups beside a busy neighbour? Needs Debian's rt-tests.
variants:
  - name: none
  - { name: static, kubelet: { cpuManagerPolicy: static } }
scenarios: [aggressor]
workloads:
  - name: cyclictest
    binary: /usr/bin/cyclictest
    args: [--quiet, --loops, 1000, --default-system]
    cpus: 1
    # It refuses to start unless it could take a real-time priority.
    pod: { containers: [{ name: main, securityContext: { capabilities: { add: [SYS_NICE] } } }] }
    metrics:
      mean_us: { unit: us, pattern: 'Avg: *(\d+)' }
      max_us: { unit: us, pattern: 'Max: *(\d+)' }
