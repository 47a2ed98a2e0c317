// The three steps of a multigrid cycle. Coarse point (I, J, K) lies on fine point (2I+1, 2J+1, 2K+1).
#pragma once

#include "grid.h"

// The weights of a 27-point operator.
typedef struct {
  double centre, face, edge, corner;
} Stencil;

// out = base + stencil(in). `out` may be `base`, but not `in`.
void add_stencil(Grid out, Grid base, Stencil stencil, Grid in);

// coarse = the weighted sum of the fine points around each coarse one.
void restrict_grid(Grid coarse, Grid fine);

// fine += the trilinear interpolation of coarse.
void add_prolonged(Grid fine, Grid coarse);
