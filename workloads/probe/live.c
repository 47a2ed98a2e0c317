#include "live.h"

#include <dirent.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"

typedef struct {
  pid_t thread;
  LiveTotals totals;
} Mark;

static Mark *marks;
static size_t mark_count;
static LiveTotals since_mark;

// A pod may share its processes among its containers, and an exec probe is no child of ours.
static bool is_descendant(pid_t process) {
  double parent = process;
  while (parent > 0 && (parent = number_after(read_text("/proc/%d/status", (int)parent), "PPid")) > 0)
    if (parent == getpid()) return true;
  return false;
}

static void read_thread(pid_t thread, void (*use)(pid_t, LiveTotals)) {
  long long run_ns, wait_ns;
  if (sscanf(read_text("/proc/%d/schedstat", thread), "%lld %lld", &run_ns, &wait_ns) != 2) return;
  LiveTotals totals = {run_ns / 1e9, wait_ns / 1e9, 0, 0, 0};
  totals.migrations = number_after(read_text("/proc/%d/sched", thread), "se.nr_migrations");
  const char *status = read_text("/proc/%d/status", thread);
  totals.voluntary_switches = number_after(status, "voluntary_ctxt_switches");
  totals.involuntary_switches = number_after(status, "nonvoluntary_ctxt_switches");
  if (*status) use(thread, totals);
}

static void for_each_thread(void (*use)(pid_t, LiveTotals)) {
  DIR *processes = opendir("/proc");
  if (!processes) return;
  for (struct dirent *process; (process = readdir(processes));) {
    if (!is_descendant(atoi(process->d_name))) continue;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", atoi(process->d_name));
    DIR *threads = opendir(path);
    if (!threads) continue;
    for (struct dirent *thread; (thread = readdir(threads));)
      if (thread->d_name[0] != '.') read_thread(atoi(thread->d_name), use);
    closedir(threads);
  }
  closedir(processes);
}

static void add_mark(pid_t thread, LiveTotals totals) {
  Mark *grown = realloc(marks, (mark_count + 1) * sizeof *marks);
  if (!grown) abort();
  marks = grown;
  marks[mark_count++] = (Mark){thread, totals};
}

static void add_since_mark(pid_t thread, LiveTotals now) {
  LiveTotals then = {0};
  for (size_t index = 0; index < mark_count; index++)
    if (marks[index].thread == thread) then = marks[index].totals;
  since_mark.run_s += now.run_s - then.run_s;
  since_mark.wait_s += now.wait_s - then.wait_s;
  since_mark.migrations += now.migrations - then.migrations;
  since_mark.voluntary_switches += now.voluntary_switches - then.voluntary_switches;
  since_mark.involuntary_switches += now.involuntary_switches - then.involuntary_switches;
}

void mark_live_threads(void) {
  mark_count = 0;
  for_each_thread(add_mark);
}

LiveTotals live_totals_since_mark(void) {
  if (access("/proc/self/schedstat", F_OK) != 0) return (LiveTotals){NAN, NAN, NAN, NAN, NAN};
  since_mark = (LiveTotals){0};
  for_each_thread(add_since_mark);
  return since_mark;
}
