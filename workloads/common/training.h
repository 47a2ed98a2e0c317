// What the training workloads share: parameters, Adam, the timed loop and the check of the loss.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A model's parameters as one flat array, with their gradients and Adam's two moments.
typedef struct {
  size_t count;
  float *values, *gradients, *means, *squares;
} Parameters;

// Zeroed, aligned to a cache line and already paged in, so that no timed step pays for page faults.
void *allocate_resident(size_t bytes);

Parameters parameters_create(size_t count);

// Uniform in [-bound, bound).
void fill_uniform(float *values, size_t count, uint32_t stream, float bound);

// One update by Adam (Kingma and Ba, 2015) with its usual constants. `step` counts from 0.
void adam_update(Parameters *parameters, int step, float learning_rate);

typedef void TrainStep(int step, float learning_rate);

// Calls `train_step` for each step, and reports the time, throughput, step latency, threads and vector code.
void time_training(int steps, int batch, double learning_rate, TrainStep *train_step);

// Reports the loss, prints the result and returns the exit code.
int finish_training(double loss, double ceiling);
