description: Does the default seccomp profile slow small reads from disk? Needs Debian's fio.
variants:
  - name: unconfined
  - { name: seccomp, pod: { securityContext: { seccompProfile: { type: RuntimeDefault } } } }
scenarios: [alone]
workloads:
  - name: fio
    binary: /usr/bin/fio
    args: [--name=read, --directory=/data, --rw=randread, --size=16m, --direct=1, --output-format=json]
    disk: /data
    metrics:
      reads_per_s: { unit: reads/s, better: higher, field: 'jobs[0].read.iops' }
