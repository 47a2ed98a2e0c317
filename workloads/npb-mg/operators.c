#include "operators.h"

static const Stencil restriction = {1. / 2, 1. / 4, 1. / 8, 1. / 16};

enum { LINE_DOUBLES = 8 };

// A stencil along one row, in two parts: its value at i is own[i] + beside[i - 1] + beside[i + 1]. Sharing
// the sums across the row takes 11 loads a point in place of 27.
typedef struct {
  _Alignas(64) double own[MAX_SIDE];
  double padded_beside[LINE_DOUBLES + MAX_SIDE + 1];
} RowParts;

// Returns `beside`, which is valid from index -1 to index side. Meanwhile fetches the next rows of `in`,
// and two more that the caller will soon want: hardware prefetchers lose track of so many short runs.
VECTOR_INLINE const double *split_stencil(RowParts *parts, Stencil stencil, Grid in, int j, int k,
                                          const double *const wanted[2]) {
  const double *rows[3][3];
  for (int dk = 0; dk < 3; dk++) {
    for (int dj = 0; dj < 3; dj++) rows[dk][dj] = grid_row(in, j + dj - 1, k + dk - 1);
  }
  double *beside = parts->padded_beside + LINE_DOUBLES;
  // A row shorter than a cache line reads on into the next rows or the padding, and ignores the results.
  for (long line = 0; line < in.side; line += LINE_DOUBLES) {
    for (int dk = 0; dk < 3; dk++) __builtin_prefetch(rows[dk][2] + in.side + line);
    for (int i = 0; i < 2; i++) __builtin_prefetch(wanted[i] + line);
#pragma omp simd
    for (long i = line; i < line + LINE_DOUBLES; i++) {
      double middle = rows[1][1][i];
      double straight = (rows[1][0][i] + rows[1][2][i]) + (rows[0][1][i] + rows[2][1][i]);
      double diagonal = (rows[0][0][i] + rows[0][2][i]) + (rows[2][0][i] + rows[2][2][i]);
      parts->own[i] = stencil.centre * middle + stencil.face * straight + stencil.edge * diagonal;
      beside[i] = stencil.face * middle + stencil.edge * straight + stencil.corner * diagonal;
    }
  }
  beside[-1] = beside[in.side - 1];
  beside[in.side] = beside[0];
  return beside;
}

VECTORISED static void add_stencil_row(Grid out, Grid base, Stencil stencil, Grid in, int j, int k) {
  RowParts parts;
  double *out_row = grid_row(out, j, k), *base_row = grid_row(base, j, k);
  const double *wanted[] = {grid_row(out, j + 1, k), grid_row(base, j + 1, k)};
  const double *beside = split_stencil(&parts, stencil, in, j, k, wanted);
#pragma omp simd
  for (int i = 0; i < in.side; i++) out_row[i] = base_row[i] + parts.own[i] + (beside[i - 1] + beside[i + 1]);
}

VECTORISED static void restrict_row(Grid coarse, Grid fine, int j, int k) {
  RowParts parts;
  const double *wanted[] = {grid_row(fine, 2 * j + 4, 2 * k + 1), grid_row(fine, 2 * j + 4, 2 * k + 2)};
  const double *beside = split_stencil(&parts, restriction, fine, 2 * j + 1, 2 * k + 1, wanted);
  double *row = grid_row(coarse, j, k);
#pragma omp simd
  for (long i = 0; i < coarse.side; i++) row[i] = parts.own[2 * i + 1] + (beside[2 * i] + beside[2 * i + 2]);
}

VECTORISED static void add_prolonged_row(Grid fine, Grid coarse, int j, int k) {
  // An odd fine index has the same coarse index on both sides, so one mean serves all four kinds of row.
  const double *a = grid_row(coarse, (j - 1) >> 1, (k - 1) >> 1), *b = grid_row(coarse, j >> 1, (k - 1) >> 1);
  const double *c = grid_row(coarse, (j - 1) >> 1, k >> 1), *d = grid_row(coarse, j >> 1, k >> 1);
  double padded_means[1 + MAX_SIDE / 2], *means = padded_means + 1, *row = grid_row(fine, j, k);
#pragma omp simd
  for (int i = 0; i < coarse.side; i++) means[i] = 0.25 * ((a[i] + b[i]) + (c[i] + d[i]));
  means[-1] = means[coarse.side - 1];
#pragma omp simd
  for (long i = 0; i < coarse.side; i++) {
    row[2 * i] += 0.5 * (means[i - 1] + means[i]);
    row[2 * i + 1] += means[i];
  }
}

void operate_on_plane(const Operation *operation, int k) {
  Grid out = operation->out, in = operation->in;
  for (int j = 0; j < out.side; j++) {
    switch (operation->kind) {
      case ADD_STENCIL:
        add_stencil_row(out, operation->base, operation->stencil, in, j, k);
        break;
      case RESTRICT:
        restrict_row(out, in, j, k);
        break;
      case ADD_PROLONGED:
        add_prolonged_row(out, in, j, k);
        break;
    }
  }
}
