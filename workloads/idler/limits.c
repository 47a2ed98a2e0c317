// Prints "MILLISECONDS-SINCE-1970 MILLICORES BYTES" at the start, and after each write to a limit
// of its cgroup. inotify tells of the write, so nothing polls.
#include <stdbool.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

#include "idler.h"

#define CGROUP "/sys/fs/cgroup/"

// -1 for "max", as cgroup v1 spells it.
static double number_in(const char *path, int index) {
  double numbers[2] = {-1, -1};
  FILE *file = fopen(path, "r");
  if (!file) fail(path);
  int count = fscanf(file, "%lf %lf", &numbers[0], &numbers[1]);
  fclose(file);
  return index < count ? numbers[index] : -1;
}

void print_limits(void) {
  bool is_v2 = access(CGROUP "cgroup.controllers", F_OK) == 0;
  const char *quota = is_v2 ? CGROUP "cpu.max" : CGROUP "cpu/cpu.cfs_quota_us";
  const char *period = is_v2 ? quota : CGROUP "cpu/cpu.cfs_period_us";
  const char *memory = is_v2 ? CGROUP "memory.max" : CGROUP "memory/memory.limit_in_bytes";
  int writes = inotify_init();
  if (writes < 0) fail("inotify_init");
  if (inotify_add_watch(writes, quota, IN_MODIFY) < 0) fail(quota);
  if (inotify_add_watch(writes, memory, IN_MODIFY) < 0) fail(memory);
  char events[4096];
  do {
    double quota_us = number_in(quota, 0), bytes = number_in(memory, 0);
    double millicores = quota_us < 0 ? -1 : 1000 * quota_us / number_in(period, is_v2);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%.3f %.0f %.0f\n", now.tv_sec * 1e3 + now.tv_nsec / 1e6, millicores, bytes);
    fflush(stdout);
  } while (read(writes, events, sizeof events) > 0);
  fail("inotify");
}
