#include "training.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"
#include "options.h"
#include "percentile.h"
#include "report.h"
#include "seeded.h"
#include "vector.h"

enum { CACHE_LINE = 64, ADAM_CHUNK = 1024 };

static const double MEAN_DECAY = 0.9, SQUARE_DECAY = 0.999;
static const float EPSILON = 1e-8f;

// The moments of an idle unit decay towards subnormal numbers, which many CPUs handle far more slowly.
static const float NEGLIGIBLE = 1e-30f;

void *allocate_resident(size_t bytes) {
  void *memory;
  if (posix_memalign(&memory, CACHE_LINE, bytes) != 0) {
    options_refuse("Cannot allocate %zu bytes. Use a smaller batch.", bytes);
  }
  return memset(memory, 0, bytes);
}

Parameters parameters_create(size_t count) {
  const size_t bytes = count * sizeof(float);
  return (Parameters){count, allocate_resident(bytes), allocate_resident(bytes), allocate_resident(bytes),
                      allocate_resident(bytes)};
}

void fill_uniform(float *values, size_t count, uint32_t stream, float bound) {
  for (size_t i = 0; i < count; i++) values[i] = bound * seeded_uniform(stream, i);
}

VECTORISED static void adam_chunk(Parameters parameters, size_t begin, float step_size, float square_scale) {
  const size_t end = begin + ADAM_CHUNK < parameters.count ? begin + ADAM_CHUNK : parameters.count;
  const float mean_rate = 1 - MEAN_DECAY, square_rate = 1 - SQUARE_DECAY;
#pragma omp simd
  for (size_t i = begin; i < end; i++) {
    const float gradient = parameters.gradients[i];
    const float mean = parameters.means[i] + mean_rate * (gradient - parameters.means[i]);
    const float square = parameters.squares[i] + square_rate * (gradient * gradient - parameters.squares[i]);
    parameters.values[i] -= step_size * mean / (sqrtf(square * square_scale) + EPSILON);
    parameters.means[i] = fabsf(mean) < NEGLIGIBLE ? 0 : mean;
    parameters.squares[i] = square < NEGLIGIBLE ? 0 : square;
  }
}

void adam_update(Parameters *parameters, int step, float learning_rate) {
  const float step_size = learning_rate / (1 - pow(MEAN_DECAY, step + 1));
  const float square_scale = 1 / (1 - pow(SQUARE_DECAY, step + 1));
#pragma omp parallel for
  for (size_t begin = 0; begin < parameters->count; begin += ADAM_CHUNK) {
    adam_chunk(*parameters, begin, step_size, square_scale);
  }
}

// At a constant rate Adam's loss spikes now and then, and a run that ended on a spike would fail its check.
// So the rate falls to zero over the last quarter.
static double rate_share(int step, int steps) { return fmin(1, 4.0 * (steps - step) / steps); }

void time_training(int steps, int batch, double learning_rate, TrainStep *train_step) {
  double *step_ms = allocate_resident(steps * sizeof *step_ms);
  int threads = 0;
  // Counting the threads also starts them, ahead of the clock.
#pragma omp parallel reduction(+ : threads)
  threads++;

  const double start = seconds_now();
  double previous = start;
  for (int step = 0; step < steps; step++) {
    train_step(step, learning_rate * rate_share(step, steps));
    const double now = seconds_now();
    step_ms[step] = 1e3 * (now - previous);
    previous = now;
  }

  sort_ascending(step_ms, steps);
  report_timed_part(start, previous - start);
  report_number("samples_per_s", (double)steps * batch / (previous - start));
  report_number("step_p50_ms", percentile(step_ms, steps, 500));
  report_number("step_p99_ms", percentile(step_ms, steps, 990));
  report_number("threads", threads);
  report_text("vector", vector_name());
  free(step_ms);
}

int finish_training(double loss, double ceiling) {
  char reason[96];
  snprintf(reason, sizeof reason, "The loss is %.4g, outside its expected range of 0 to %.4g.", loss,
           ceiling);
  report_number("loss", loss);
  return report_finish(loss >= 0 && loss <= ceiling, reason);
}
