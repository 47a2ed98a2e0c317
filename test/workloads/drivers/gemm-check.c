// Prints how many elements differ from a plain triple loop. The inputs are small whole numbers, so every sum
// is exact in any order.
#include <stdio.h>

#include "common/gemm.c"
#include "common/seeded.h"

// AVX-512's tile shape in baseline instructions, so that it is tested on any CPU.
#define LANES 16
#define NAMED(name) name##_portable_512
#define TARGET
#include "common/gemm-kernel.h"

enum { MOST = 300 * 520, UNTOUCHED = -12345678 };

static float left[MOST], right[MOST], expected[MOST], result[MOST];

static float element(Matrix matrix, int row, int column) {
  return matrix.values[row * matrix.row_stride + column * matrix.column_stride];
}

// A null kernel stands for gemm() itself, with its threads.
static int mistakes_of(Kernel *kernel, Product product) {
  const int count = product.rows * product.columns;
  for (int i = 0; i <= count; i++) result[i] = UNTOUCHED;
  if (kernel) {
    kernel(&product, (Span){0, product.rows}, (Span){0, product.columns});
  } else {
    gemm(product);
  }
  int mistakes = result[count] != UNTOUCHED;
  for (int i = 0; i < count; i++) mistakes += result[i] != expected[i];
  return mistakes;
}

static int check_shape(int rows, int columns, int depth, int layout) {
  const Product product = {rows,
                           columns,
                           depth,
                           layout & 1 ? transposed(left, rows) : row_major(left, depth),
                           layout & 2 ? transposed(right, depth) : row_major(right, columns),
                           result};
  for (int i = 0; i < rows * columns; i++) {
    expected[i] = 0;
    for (int k = 0; k < depth; k++) {
      expected[i] += element(product.left, i / columns, k) * element(product.right, k, i % columns);
    }
  }
  return mistakes_of(NULL, product) + mistakes_of(multiply_128, product) +
         mistakes_of(multiply_portable_512, product);
}

int main(void) {
  const int shapes[][3] = {{1, 1, 1}, {6, 32, 256}, {7, 33, 257}, {300, 1, 5}, {5, 134, 1}, {263, 71, 520}};
  for (int i = 0; i < MOST; i++) {
    left[i] = (int)(8 * seeded_uniform(1, i));
    right[i] = (int)(8 * seeded_uniform(2, i));
  }
  int products = 0, mistakes = 0;
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    for (int layout = 0; layout < 4; layout++, products++) {
      mistakes += check_shape(shapes[i][0], shapes[i][1], shapes[i][2], layout);
    }
  }
  printf("{\"products\":%d,\"mistakes\":%d}\n", products, mistakes);
}
