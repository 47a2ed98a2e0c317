// paced SLEEP_MS: uses $CPU_MS of CPU time, sleeps, and reports one unit of work by the clock.
// With $BY_CLOCK, it spins until that much time has passed instead.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  double from = seconds_on(CLOCK_MONOTONIC), cpu_s = atof(getenv("CPU_MS")) / 1000;
  while ((getenv("BY_CLOCK") ? seconds_on(CLOCK_MONOTONIC) - from : seconds_on(CLOCK_PROCESS_CPUTIME_ID)) <
         cpu_s)
    continue;
  usleep(1000 * atoi(argv[1]));
  double until = seconds_on(CLOCK_MONOTONIC);
  printf("{\"time_s\":%.9f,\"work_per_s\":%.9f,\"timed_from_s\":%.9f,\"timed_until_s\":%.9f}\n", until - from,
         1 / (until - from), from, until);
}
