# yaml-language-server: $schema=../../schemas/workload.schema.json
apiVersion: nodebench/v1
name: my-workload
description: Counts the primes below ten million with a sieve.

# What to run. Keep one of these five.
build: { sources: [main.c], flags: [-O2] }
# image: registry.example/team/benchmark:1.0
# archive: image.tar  # from docker save
# rootfs: root        # a root file system; needs a command
# binary: benchmark   # a Linux program on this machine

args: ['{{passes}}']
params:
  passes: { description: Times to repeat the count., default: 20 }
memory: 64Mi
seconds: 1 # rough run time, for estimates

# Fields of the JSON lines that it prints. For other output, give each a `pattern`, like 'took ([0-9.]+) s'.
metrics:
  time_s: { unit: s, better: lower }
  passes_per_s: { unit: passes/s, better: higher }
primary: time_s

# A trial counts only when this field is true.
check: { field: verified }
