# The image and memory of upstream's pytorch-wide-deep test (test/e2e_node/perf/workloads in kubernetes/kubernetes).
# Its entry point is `time -p python /train_wide_deep.py`.
apiVersion: nodebench/v1
name: node-perf-pytorch-wide-deep
description: Upstream's node-perf image that trains a wide-and-deep model in PyTorch.
image: registry.k8s.io/e2e-test-images/node-perf/pytorch-wide-deep:1.0.0
memory: 16Gi
# Not measured: upstream's time limit, which is for 15 CPUs.
seconds: 900
timeout: 4h
metrics:
  time_s: { unit: s, better: lower, pattern: '^real +(\S+)' }
  training_s: { unit: s, better: lower, pattern: '^Training completed in (\S+) seconds' }
  accuracy_ratio: { unit: ratio, better: higher, pattern: '^Test accuracy: (\S+)' }
primary: time_s
# At least 80%. Always answering "no" scores 76% on this data.
check: { pattern: '^Test accuracy: (0\.[89]|1\.0)' }
