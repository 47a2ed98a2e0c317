description: Does a CPU limit slow Redis down? Needs Debian's redis-server and redis-tools.
variants:
  - name: no-limit
  - name: limit
    resources: { limits: { cpu: 250m } }
scenarios: [alone]
workloads:
  - name: redis
    binary: /usr/bin/redis-server
    args: [--protected-mode, 'no', --save, '']
    resources: { requests: { cpu: 250m, memory: 128Mi } }
    port: 6379
    load:
      binary: /usr/bin/redis-benchmark
      args: [-h, '{{server}}', -t, get, -n, 50000, --csv]
      metrics:
        requests_per_s: { unit: requests/s, better: higher, pattern: '^"GET","([\d.]+)"' }
        p99_ms: { unit: ms, pattern: '^"GET"(?:,"[\d.]+"){5},"([\d.]+)"' }
      # It stops at the first error from the server, before this line.
      check: { pattern: '^"GET"' }
