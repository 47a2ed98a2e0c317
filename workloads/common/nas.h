// What the NAS kernels share: the class option, memory, the split of work among threads, and the report.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { CLASS_S, CLASS_W, CLASS_A, CLASS_B, CLASS_C, CLASS_COUNT } NasClass;

// From `first` up to, but not including, `end`.
typedef struct {
  long first, end;
} Range;

// Reads --class, and starts the threads so that no kernel times their creation.
NasClass nas_start(int argc, char **argv);

// Zeroed, page-aligned and untouched: on a NUMA node a page lands near the thread that first writes to it.
void *nas_allocate(size_t count, size_t size);

// The calling thread's part of `count` items. It is empty for some threads if they outnumber the items.
Range nas_share(long count);

// Each of these checks keeps the first failure as the run's reason. A NaN fails.
void nas_require(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
void nas_require_close(const char *what, double computed, double official, double relative_tolerance);

// Prints the report and returns the exit code. `operations` is the benchmark's conventional count.
int nas_finish(double start, double seconds, double operations);
