# yaml-language-server: $schema=../schemas/job.schema.json
name: server-latency
description: What does the static CPU manager policy do to a server's tail latency, alone and beside a busy neighbour?
variants:
  - name: none
  - name: static
    kubelet: { cpuManagerPolicy: static }
scenarios: [alone, aggressor]
workloads:
  - name: http-server
    cpus: 1
