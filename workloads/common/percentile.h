#pragma once

#include <stdlib.h>

static inline int compare_doubles(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static inline void sort_ascending(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
}

// The nearest-rank percentile, always an observed value. 990 per mille is p99, and 1000 the maximum.
static inline double percentile(const double *sorted, size_t count, int per_mille) {
  return sorted[(count * per_mille + 999) / 1000 - 1];
}
