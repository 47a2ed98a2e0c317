#include "layers.h"

#include "vector.h"

VECTORISED void add_into(float *restrict sums, const float *restrict values, int count) {
  for (int i = 0; i < count; i++) sums[i] += values[i];
}

VECTORISED void add_bias_and_rectify(float *restrict values, int rows, int columns,
                                     const float *restrict bias) {
  for (int row = 0; row < rows; row++, values += columns) {
    for (int i = 0; i < columns; i++) {
      const float value = values[i] + bias[i];
      values[i] = value < 0 ? 0 : value;
    }
  }
}

VECTORISED void rectify_backward(float *restrict deltas, const float *restrict activations, int count) {
  for (int i = 0; i < count; i++) {
    const float delta = deltas[i];
    deltas[i] = activations[i] > 0 ? delta : 0;
  }
}

VECTORISED void sum_columns(float *restrict sums, const float *restrict values, int rows, int columns,
                            int first) {
  const int width = columns - first < SUMMED_COLUMNS ? columns - first : SUMMED_COLUMNS;
  float totals[SUMMED_COLUMNS] = {0};
  for (int row = 0; row < rows; row++, values += columns) {
    for (int i = 0; i < width; i++) totals[i] += values[first + i];
  }
  for (int i = 0; i < width; i++) sums[first + i] = totals[i];
}
