#include "cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

#ifndef CGROUP_ROOT
#define CGROUP_ROOT "/sys/fs/cgroup"
#endif

static CgroupFigures read_v1(void) {
  CgroupFigures figures;
  double quota = number_after(read_text(CGROUP_ROOT "/cpu/cpu.cfs_quota_us"), "");
  double period = number_after(read_text(CGROUP_ROOT "/cpu/cpu.cfs_period_us"), "");
  figures.quota_cpus = quota < 0 ? 0 : quota / period;
  figures.quota_period_ms = period / 1e3;
  figures.cpu_s = number_after(read_text(CGROUP_ROOT "/cpuacct/cpuacct.usage"), "") / 1e9;
  const char *stat = read_text(CGROUP_ROOT "/cpu/cpu.stat");
  figures.throttled_s = number_after(stat, "throttled_time ") / 1e9;
  figures.throttled_periods = number_after(stat, "nr_throttled ");
  figures.peak_memory_bytes = number_after(read_text(CGROUP_ROOT "/memory/memory.max_usage_in_bytes"), "");
  figures.oom_kills = number_after(read_text(CGROUP_ROOT "/memory/memory.oom_control"), "oom_kill ");
  return figures;
}

static double quota_v2(const char *cpu_max) {
  long quota, period;
  if (strncmp(cpu_max, "max", 3) == 0) return 0;
  return sscanf(cpu_max, "%ld %ld", &quota, &period) == 2 ? (double)quota / period : NAN;
}

// The path is "/" in a cgroup namespace, and the full one in a container that has none.
static const char *own_path_v2(void) {
  static char path[PATH_MAX];
  const char *own = text_after(read_text("/proc/self/cgroup"), "0::");
  if (own) sscanf(own, "%4095[^\n]", path);
  if (!*read_text(CGROUP_ROOT "%s/cgroup.controllers", path)) path[0] = '\0';
  return path;
}

static CgroupFigures read_v2(void) {
  const char *path = own_path_v2();
  CgroupFigures figures;
  const char *cpu_max = read_text(CGROUP_ROOT "%s/cpu.max", path);
  figures.quota_cpus = quota_v2(cpu_max);
  figures.quota_period_ms = number_after(cpu_max + strcspn(cpu_max, " "), "") / 1e3;
  const char *stat = read_text(CGROUP_ROOT "%s/cpu.stat", path);
  figures.cpu_s = number_after(stat, "usage_usec ") / 1e6;
  figures.throttled_s = number_after(stat, "throttled_usec ") / 1e6;
  figures.throttled_periods = number_after(stat, "nr_throttled ");
  figures.peak_memory_bytes = number_after(read_text(CGROUP_ROOT "%s/memory.peak", path), "");
  figures.oom_kills = number_after(read_text(CGROUP_ROOT "%s/memory.events", path), "oom_kill ");
  return figures;
}

CgroupFigures read_cgroup(void) {
  return access(CGROUP_ROOT "/cgroup.controllers", F_OK) == 0 ? read_v2() : read_v1();
}

double read_memory_limit(const char *file, double if_max) {
  const char *path = own_path_v2();
  const char *text = read_text(CGROUP_ROOT "%s/%s", path, file);
  return strncmp(text, "max", 3) == 0 ? if_max : number_after(text, "");
}
