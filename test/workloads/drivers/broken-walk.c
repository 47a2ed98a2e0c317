// Spoils one request, in the way that FAULT names: a wrong answer, or a stall of 200 ms.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "latency/walk.h"

uint32_t __real_walk(uint32_t start, long hops);

uint32_t __wrap_walk(uint32_t start, long hops) {
  const char *fault = start == 10 ? getenv("FAULT") : "none";
  if (strcmp(fault, "stall") == 0) usleep(200000);
  return __real_walk(start, hops + (strcmp(fault, "wrong") == 0));
}
