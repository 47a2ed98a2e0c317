// The sparse matrix of CG.
//
// Columns are cut into panels, so that a column index fits 16 bits and the part of the vector that a panel
// reads stays in cache. A segment is one row of one panel, padded with zeros to whole groups of entries.
#pragma once

#include <stdint.h>

#include "../common/nas.h"

enum { GROUP_ENTRIES = 4 };

typedef struct {
  int order, panels, panel_columns;
  uint32_t *segment_starts;  // Indexed by panel * order + row, with one more at the end.
  uint16_t *columns;         // Counted from the panel's first column.
  double *values;
} Matrix;

// The benchmark's matrix: a weighted sum of outer products of random sparse vectors, plus (0.1 - shift) I.
Matrix matrix_generate(int order, int vector_entries, double shift);

// Sets the given rows of product = matrix * vector.
void matrix_multiply(const Matrix *matrix, const double *vector, double *product, Range rows);
