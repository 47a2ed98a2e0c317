#include "grid.h"

#include <math.h>
#include <string.h>

#include "../common/nas.h"

// Planes a power of two apart would compete for the same cache sets.
enum { PLANE_PADDING = 88 };

Grid grid_create(int side) {
  long plane_stride = side * side + PLANE_PADDING;
  Grid grid = {side, plane_stride, nas_allocate(side * plane_stride, sizeof(double))};
  grid_clear(grid);  // Gives every page real memory, near the thread that will use it.
  return grid;
}

void grid_clear(Grid grid) {
#pragma omp parallel
  {
    Range slab = nas_share(grid.side);
    memset(grid_row(grid, 0, slab.first), 0, (slab.end - slab.first) * grid.plane_stride * sizeof(double));
  }
}

VECTORISED static double sum_of_squares(const double *values, int count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += values[i] * values[i];
  return sum;
}

double grid_norm(Grid grid) {
  double squares = 0;
#pragma omp parallel reduction(+ : squares)
  {
    Range slab = nas_share(grid.side);
    for (long k = slab.first; k < slab.end; k++)
      squares += sum_of_squares(grid_row(grid, 0, k), grid.side * grid.side);
  }
  return sqrt(squares / pow(grid.side, 3));
}
