#include "nas.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "options.h"
#include "report.h"
#include "vector.h"

static char failure[200];

NasClass nas_start(int argc, char **argv) {
  static const char *const class_names[] = {"S", "W", "A", "B", "C", NULL};
  options_parse(argc, argv, (const char *const[]){"class", NULL});
  NasClass class = option_choice("class", "A", class_names);
  report_text("class", class_names[class]);
  report_text("vector", vector_name());
#pragma omp parallel
#pragma omp single
  report_number("threads", omp_get_num_threads());
  return class;
}

void *nas_allocate(size_t count, size_t size) {
  void *memory = mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    exit(report_finish(false, "Out of memory. Choose a smaller class, or allow more memory."));
  }
  return memory;
}

Range nas_share(long count) {
  long thread = omp_get_thread_num(), threads = omp_get_num_threads();
  return (Range){count * thread / threads, count * (thread + 1) / threads};
}

void nas_require(bool holds, const char *format, ...) {
  if (holds || failure[0]) return;
  va_list values;
  va_start(values, format);
  vsnprintf(failure, sizeof failure, format, values);
  va_end(values);
}

void nas_require_close(const char *what, double computed, double official, double relative_tolerance) {
  nas_require(fabs(computed - official) <= relative_tolerance * fabs(official),
              "%s is %.14g, but the official value is %.14g", what, computed, official);
}

int nas_finish(double start, double seconds, double operations) {
  report_timed_part(start, seconds);
  report_number("mop_per_s", operations / seconds / 1e6);
  return report_finish(!failure[0], failure);
}
