#include "../common/vector.h"
#include "matrix.h"

typedef double Group __attribute__((vector_size(GROUP_ENTRIES * sizeof(double))));

// Hardware prefetchers stop at the end of a page; this reaches into the next one.
enum { PREFETCH_ENTRIES = 512 };

VECTOR_INLINE double segment_product(const Matrix *matrix, long segment, const double *vector) {
  Group sums = {0};
  long end = matrix->segment_starts[segment + 1];
  for (long entry = matrix->segment_starts[segment]; entry < end; entry += GROUP_ENTRIES) {
    const uint16_t *columns = matrix->columns + entry;
    __builtin_prefetch(matrix->values + entry + PREFETCH_ENTRIES);
    // Separate loads, since gather instructions are slow on many CPUs.
    Group factors = {vector[columns[0]], vector[columns[1]], vector[columns[2]], vector[columns[3]]};
    sums += *(const Group *)(matrix->values + entry) * factors;
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

VECTORISED void matrix_multiply(const Matrix *matrix, const double *vector, double *product, Range rows) {
  for (long row = rows.first; row < rows.end; row++) product[row] = 0;
  for (long panel = 0; panel < matrix->panels; panel++) {
    for (long row = rows.first; row < rows.end; row++) {
      product[row] +=
          segment_product(matrix, panel * matrix->order + row, vector + panel * matrix->panel_columns);
    }
  }
}
