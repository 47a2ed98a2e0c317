#include "gemm.h"

#include <omp.h>
#include <stdbool.h>
#include <string.h>

#include "vector.h"

enum { TILE_ROWS = 6, WIDEST_TILE = 32, BLOCK_ROWS = 43 * TILE_ROWS, BLOCK_DEPTH = 256 };

typedef struct {
  int begin, end;
} Span;

typedef struct {
  float *values;
  size_t row_stride;
  int rows, columns;
  bool accumulate;
} Tile;

typedef void Kernel(const Product *product, Span rows, Span columns);

static inline int smaller(int a, int b) { return a < b ? a : b; }

// Copies the first `height` of `rows`, over `depth` columns from `front`, column by column and padded with
// zeros. Inlining makes `height` a constant, so the copies become vector code.
VECTOR_INLINE void pack(float *restrict packed, int height, Matrix matrix, Span rows, int front, int depth) {
  const float *from = matrix.values + rows.begin * matrix.row_stride + front * matrix.column_stride;
  const int present = rows.end - rows.begin;
  if (present >= height && matrix.row_stride == 1) {
    for (int k = 0; k < depth; k++) {
      memcpy(packed + k * height, from + k * matrix.column_stride, height * sizeof(float));
    }
  } else if (present >= height && matrix.column_stride == 1) {
    for (int k = 0; k < depth; k++) {
#pragma GCC unroll 32
      for (int i = 0; i < height; i++) packed[k * height + i] = from[i * matrix.row_stride + k];
    }
  } else {
    memset(packed, 0, depth * height * sizeof(float));
    for (int i = 0; i < smaller(present, height); i++) {
      for (int k = 0; k < depth; k++) {
        packed[k * height + i] = from[i * matrix.row_stride + k * matrix.column_stride];
      }
    }
  }
}

VECTOR_INLINE void store_row(float *restrict out, const float *restrict totals, int count, bool accumulate) {
  if (accumulate) {
#pragma omp simd
    for (int i = 0; i < count; i++) out[i] += totals[i];
  } else {
#pragma omp simd
    for (int i = 0; i < count; i++) out[i] = totals[i];
  }
}

#define LANES 4
#define NAMED(name) name##_128
#define TARGET
#include "gemm-kernel.h"

#ifdef __x86_64__
#define LANES 8
#define NAMED(name) name##_256
#define TARGET __attribute__((target("avx2,fma")))
#include "gemm-kernel.h"

#define LANES 16
#define NAMED(name) name##_512
#define TARGET __attribute__((target("avx512f")))
#include "gemm-kernel.h"
#endif

// Goes by vector_name(), so that the code that runs is the code that the result names.
static Kernel *chosen_kernel(void) {
#ifdef __x86_64__
  if (strstr(vector_name(), "avx512")) return multiply_512;
  if (strstr(vector_name(), "avx2") && __builtin_cpu_supports("fma")) return multiply_256;
#endif
  return multiply_128;
}

// Part `index` of `length` cut into `parts` at multiples of `unit`. It is empty when there are too few units.
static Span part_of(int length, int unit, int parts, int index) {
  const long units = (length + unit - 1) / unit;
  return (Span){units * index / parts * unit, smaller(units * (index + 1) / parts * unit, length)};
}

// Each thread packs its own rows and columns, so the grid of threads with the squarest parts copies least.
static int grid_rows(const Product *product, int threads) {
  int best = 1;
  for (int rows = 2; rows <= threads; rows++) {
    const long cost = (long)product->rows * (threads / rows) + (long)product->columns * rows;
    const long best_cost = (long)product->rows * (threads / best) + (long)product->columns * best;
    if (threads % rows == 0 && cost <= best_cost) best = rows;
  }
  return best;
}

void gemm(Product product) {
  Kernel *multiply = chosen_kernel();
  if (omp_get_level() > 0) {
    multiply(&product, (Span){0, product.rows}, (Span){0, product.columns});
    return;
  }
#pragma omp parallel
  {
    const int threads = omp_get_num_threads(), thread = omp_get_thread_num();
    const int down = grid_rows(&product, threads), across = threads / down;
    const Span rows = part_of(product.rows, TILE_ROWS, down, thread / across);
    const Span columns = part_of(product.columns, WIDEST_TILE, across, thread % across);
    if (columns.begin < columns.end) multiply(&product, rows, columns);
  }
}
