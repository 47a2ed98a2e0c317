// Counters of a workload that is still running, such as a server, over a stretch of its life.
#pragma once

typedef struct {
  double run_s;
  double wait_s;
  double migrations;
  double voluntary_switches;
  double involuntary_switches;
} LiveTotals;

void mark_live_threads(void);

// Of the threads that exist now. Those that ended since the mark are lost.
LiveTotals live_totals_since_mark(void);
