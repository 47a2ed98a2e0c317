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
#pragma omp parallel for collapse(2) schedule(static)
  for (int k = 0; k < grid.side; k++) {
    for (int j = 0; j < grid.side; j++) memset(grid_row(grid, j, k), 0, grid.side * sizeof(double));
  }
}

VECTORISED static double sum_of_squares(const double *row, int count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += row[i] * row[i];
  return sum;
}

double grid_norm(Grid grid) {
  double squares = 0;
#pragma omp parallel for collapse(2) schedule(static) reduction(+ : squares)
  for (int k = 0; k < grid.side; k++) {
    for (int j = 0; j < grid.side; j++) squares += sum_of_squares(grid_row(grid, j, k), grid.side);
  }
  return sqrt(squares / pow(grid.side, 3));
}
