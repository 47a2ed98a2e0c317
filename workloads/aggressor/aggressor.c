// A noisy neighbour: aggressor cpu|memory WORKERS
// Prints "ready" once every worker is at work, and on SIGTERM the work that they got done.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/clock.h"

// Per worker, and larger than a core's share of any last-level cache.
enum { BUFFER_WORDS = (64 << 20) / sizeof(uint64_t), WORDS_PER_UNIT = 1 << 17, STEPS_PER_UNIT = 1 << 17 };

static atomic_long work_units;
static pthread_barrier_t all_ready;

static void *burn_cpu(void *unused) {
  volatile uint64_t state = 1;
  pthread_barrier_wait(&all_ready);
  for (;; work_units++) {
    uint64_t value = state;
    for (int step = 0; step < STEPS_PER_UNIT; step++)
      value = (value ^ value >> 29) * 6364136223846793005u + 1;
    state = value;
  }
  return unused;
}

static void *stream_memory(void *unused) {
  uint64_t *buffer = malloc(BUFFER_WORDS * sizeof *buffer);
  if (!buffer) abort();
  memset(buffer, 1, BUFFER_WORDS * sizeof *buffer);
  pthread_barrier_wait(&all_ready);
  for (size_t start = 0;; start = (start + WORDS_PER_UNIT) % BUFFER_WORDS, work_units++) {
    for (size_t index = start; index < start + WORDS_PER_UNIT; index++) buffer[index] += index;
    // Nothing reads the buffer, so tell the compiler that the stores matter.
    __asm__ volatile("" : : "r"(buffer) : "memory");
  }
  return unused;
}

int main(int argc, char **argv) {
  int workers = argc == 3 ? atoi(argv[2]) : 0;
  if (workers < 1 || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "memory") != 0)) {
    fputs("usage: aggressor cpu|memory WORKERS\n", stderr);
    return 2;
  }
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);

  pthread_barrier_init(&all_ready, NULL, workers + 1);
  for (int worker = 0; worker < workers; worker++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, strcmp(argv[1], "cpu") == 0 ? burn_cpu : stream_memory, NULL)) abort();
  }
  pthread_barrier_wait(&all_ready);
  double started_s = seconds_now();
  long units_at_start = work_units;
  puts("ready");
  fflush(stdout);

  int received;
  sigwait(&stop, &received);
  printf("{\"work_per_s\":%.6g}\n", (work_units - units_at_start) / (seconds_now() - started_s));
  return 0;
}
