# yaml-language-server: $schema=../../schemas/job.schema.json
apiVersion: nodebench/v1
name: my-workload
target: { provider: local }
variants:
  - name: none
    kubelet: { cpuManagerPolicy: none }
  - name: static
    kubelet: { cpuManagerPolicy: static }
scenarios: [alone, aggressor]
workloads:
  - path: .
    cpus: 1 # main.c has one thread
    params: { passes: 20 }
