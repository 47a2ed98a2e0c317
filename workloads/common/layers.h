// Vectorised element-wise steps of a forward or backward pass. Each runs on the calling thread.
#pragma once

enum { SUMMED_COLUMNS = 32 };

// Smaller errors count as zero, or they would fill the backward pass with slow subnormal numbers.
#define NEGLIGIBLE_ERROR 1e-12f

void add_into(float *restrict sums, const float *restrict values, int count);

// values = max(0, values + bias), for each row.
void add_bias_and_rectify(float *restrict values, int rows, int columns, const float *restrict bias);

// Zeroes the deltas of the units that the rectifier switched off.
void rectify_backward(float *restrict deltas, const float *restrict activations, int count);

// Sets sums[column] for up to SUMMED_COLUMNS columns from `first`.
void sum_columns(float *restrict sums, const float *restrict values, int rows, int columns, int first);
