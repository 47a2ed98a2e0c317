// Scheduler counters over all threads and children. They vanish with their thread, so each exit is held for
// the moment it takes to read them.
#pragma once

#include <sys/types.h>

typedef struct {
  double run_s;
  double wait_s;
  double migrations;
} ThreadTotals;

// Call in the workload before exec. Returns a descriptor that is readable while an exit is held, or -1.
int hold_exits(void);

// Counts the thread or process that is waiting to exit, and lets it go.
void count_held_exit(int listener);

// Counts the threads of a process that were not counted yet.
void count_process(pid_t process);

ThreadTotals thread_totals(void);
