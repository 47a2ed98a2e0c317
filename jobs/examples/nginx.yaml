description: Does a CPU limit slow nginx down? Needs Debian's nginx and wrk.
variants:
  - name: no-limit
  - name: limit
    resources: { limits: { cpu: 250m } }
scenarios: [alone]
workloads:
  - name: nginx
    binary: /usr/sbin/nginx
    args: [-c, /nginx.conf, -e, stderr]
    files: { /nginx.conf: nginx.conf }
    resources: { requests: { cpu: 250m, memory: 128Mi } }
    pod: { securityContext: { runAsUser: 1000 } }
    port: 8080
    load:
      binary: /usr/bin/wrk
      args: [--threads, 1, --connections, 16, --duration, 2s, 'http://{{server}}:8080/']
      metrics:
        requests_per_s: { unit: requests/s, better: higher, pattern: '^Requests/sec: +([\d.]+)' }
      # wrk puts a line of errors between these two.
      check: { pattern: 'read\nRequests/sec' }
