// The part of gemm.c that depends on the vector width. It is included once for each width, with LANES (floats
// in a vector), NAMED (gives a function its suffix) and TARGET (its attributes) defined.

#define TILE_COLUMNS (2 * LANES)

// The tile's sums take twelve of AVX2's sixteen registers. Inlined or unrolled, GCC spills some to memory.
TARGET __attribute__((noinline)) static void NAMED(multiply_tile)(const float *strip, const float *panel,
                                                                  int depth, Tile tile) {
  typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));
  Vector sums[TILE_ROWS][2] = {0};
  for (int k = 0; k < depth; k++, strip += TILE_ROWS, panel += TILE_COLUMNS) {
    const Vector first = *(const Vector *)panel, second = *(const Vector *)(panel + LANES);
#pragma GCC unroll 6
    for (int i = 0; i < TILE_ROWS; i++) {
      sums[i][0] += strip[i] * first;
      sums[i][1] += strip[i] * second;
    }
  }

  // Indexing `sums` by a variable would keep all of it in memory, so a copy is indexed.
  _Alignas(64) float totals[TILE_ROWS][TILE_COLUMNS];
#pragma GCC unroll 6
  for (int i = 0; i < TILE_ROWS; i++) {
    *(Vector *)totals[i] = sums[i][0];
    *(Vector *)(totals[i] + LANES) = sums[i][1];
  }
  for (int i = 0; i < tile.rows; i++) {
    float *out = tile.values + i * tile.row_stride;
    if (tile.columns == TILE_COLUMNS) {
      store_row(out, totals[i], TILE_COLUMNS, tile.accumulate);
    } else {
      store_row(out, totals[i], tile.columns, tile.accumulate);
    }
  }
}

// Computes one part of a product: a block of the left matrix stays in L2, a panel of the right one in L1 and
// a tile of the result in registers.
TARGET static void NAMED(multiply)(const Product *product, Span rows, Span columns) {
  _Alignas(64) float block[BLOCK_ROWS * BLOCK_DEPTH], panel[BLOCK_DEPTH * TILE_COLUMNS];
  const Matrix left = product->left, right = product->right;
  const Matrix right_transposed = {right.values, right.column_stride, right.row_stride};
  const size_t stride = product->columns;

  for (int front = 0; front < product->depth; front += BLOCK_DEPTH) {
    const int depth = smaller(BLOCK_DEPTH, product->depth - front);
    for (int top = rows.begin; top < rows.end; top += BLOCK_ROWS) {
      const int bottom = smaller(top + BLOCK_ROWS, rows.end);
      for (int row = top; row < bottom; row += TILE_ROWS) {
        pack(block + (row - top) * depth, TILE_ROWS, left, (Span){row, bottom}, front, depth);
      }
      for (int column = columns.begin; column < columns.end; column += TILE_COLUMNS) {
        pack(panel, TILE_COLUMNS, right_transposed, (Span){column, columns.end}, front, depth);
        for (int row = top; row < bottom; row += TILE_ROWS) {
          const Tile tile = {product->result + row * stride + column, stride,
                             smaller(TILE_ROWS, bottom - row), smaller(TILE_COLUMNS, columns.end - column),
                             front > 0};
          NAMED(multiply_tile)(block + (row - top) * depth, panel, depth, tile);
        }
      }
    }
  }
}

#undef TILE_COLUMNS
#undef LANES
#undef NAMED
#undef TARGET
