// The three operations of a multigrid cycle. Coarse point (I, J, K) lies on fine point (2I+1, 2J+1, 2K+1).
#pragma once

#include "grid.h"

// The weights of a 27-point operator.
typedef struct {
  double centre, face, edge, corner;
} Stencil;

typedef struct {
  enum {
    ADD_STENCIL,    // out = base + stencil(in). `out` may be `base`, but not `in`.
    RESTRICT,       // out = the weighted sum of the points of the finer `in` around each of its own.
    ADD_PROLONGED,  // out += the trilinear interpolation of the coarser `in`.
  } kind;
  Grid out, in, base;
  Stencil stencil;
} Operation;

// Computes plane k of the operation's output.
void operate_on_plane(const Operation *operation, int k);
