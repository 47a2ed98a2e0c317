// The container's own cgroup, v1 or v2.
#pragma once

typedef struct {
  double quota_cpus;  // 0 when there is no quota.
  double quota_period_ms;
  double cpu_s;
  double throttled_s;
  double throttled_periods;
  double peak_memory_bytes;
  double oom_kills;
} CgroupFigures;

CgroupFigures read_cgroup(void);

// In bytes, from a file of cgroup v2 such as memory.high. NAN on v1.
double read_memory_limit(const char *file, double if_max);
