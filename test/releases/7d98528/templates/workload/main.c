// A workload does a fixed piece of work, checks its answer, and prints its figures as one JSON line.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LIMIT = 10000000, PRIMES_BELOW_LIMIT = 664579 };

static char composite[LIMIT];

static long count_primes(void) {
  memset(composite, 0, sizeof composite);
  long count = 0;
  for (long n = 2; n < LIMIT; n++) {
    if (composite[n]) continue;
    count++;
    for (long multiple = n * n; multiple < LIMIT; multiple += n) composite[multiple] = 1;
  }
  return count;
}

static double now_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  int passes = argc == 2 ? atoi(argv[1]) : 0;
  if (passes < 1) {
    fprintf(stderr, "usage: %s PASSES\n", argv[0]);
    return 2;
  }
  int wrong = 0;
  double start_s = now_s();
  for (int pass = 0; pass < passes; pass++) wrong += count_primes() != PRIMES_BELOW_LIMIT;
  double time_s = now_s() - start_s;
  printf("{\"time_s\":%.6f,\"passes_per_s\":%.6f,\"verified\":%s}\n", time_s, passes / time_s,
         wrong ? "false" : "true");
  return 0;
}
