// Single-precision matrix multiplication, blocked and vectorised, for machines without a BLAS.
#pragma once

#include <stddef.h>

// Element (row, column) is values[row * row_stride + column * column_stride].
typedef struct {
  const float *values;
  size_t row_stride, column_stride;
} Matrix;

// The product of a rows x depth and a depth x columns matrix, written row by row to `result`.
typedef struct {
  int rows, columns, depth;
  Matrix left, right;
  float *result;
} Product;

static inline Matrix row_major(const float *values, size_t width) { return (Matrix){values, width, 1}; }

// The transpose of row_major(values, width).
static inline Matrix transposed(const float *values, size_t width) { return (Matrix){values, 1, width}; }

// Uses every thread, or only the caller inside a parallel region. Each element is summed in a fixed order, so
// the result does not depend on the thread count.
void gemm(Product product);
