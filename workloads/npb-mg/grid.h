// A periodic cubic grid whose side is a power of two. Each thread owns a slab of whole planes.
#pragma once

#include "../common/vector.h"

enum { MAX_SIDE = 512 };

typedef struct {
  int side;
  long plane_stride;
  double *values;
} Grid;

// All zero.
Grid grid_create(int side);

void grid_clear(Grid grid);

// The root of the mean square.
double grid_norm(Grid grid);

// j and k wrap around.
VECTOR_INLINE double *grid_row(Grid grid, int j, int k) {
  return grid.values + (k & (grid.side - 1)) * grid.plane_stride + (j & (grid.side - 1)) * grid.side;
}
