// The lines that the probe prints: a marker, then JSON in which null means "could not be read".
#pragma once

#include <stdbool.h>

typedef struct {
  int wait_status;
  int start_errno;
  int runs;
  bool stopped;  // It was still running when told to stop.
  bool live;     // It still runs, and the figures are those since the mark.
} Outcome;

// Outside a container the cgroup is shared with others, so its figures say nothing of the workload.
void begin_records(bool has_own_cgroup, const char *disk_path);
void print_placement(bool running, bool with_ports);
void begin_measurement(void);
void print_measurement(Outcome outcome);
