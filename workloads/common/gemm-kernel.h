// The part of gemm.c that depends on the vector width. It is included once for each width, with LANES (floats
// in a vector), KERNEL (the function's name) and TARGET (its attributes) defined.

// Computes one part of a product, after Goto and van de Geijn: a block of the left matrix stays in L2, a
// panel of the right one in L1 and a tile of the result in twelve registers.
TARGET static void KERNEL(const Product *product, Span rows, Span columns) {
  typedef float Vector __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
  enum { TILE_COLUMNS = 2 * LANES };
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
        const int width = smaller(TILE_COLUMNS, columns.end - column);
        pack(panel, TILE_COLUMNS, right_transposed, (Span){column, columns.end}, front, depth);
        for (int row = top; row < bottom; row += TILE_ROWS) {
          const float *strip = block + (row - top) * depth;
          Vector sums[TILE_ROWS][2] = {0};
#pragma GCC unroll 4
          for (int k = 0; k < depth; k++) {
            const Vector *pair = (const Vector *)(panel + k * TILE_COLUMNS);
#pragma GCC unroll 6
            for (int i = 0; i < TILE_ROWS; i++) {
              sums[i][0] += strip[k * TILE_ROWS + i] * pair[0];
              sums[i][1] += strip[k * TILE_ROWS + i] * pair[1];
            }
          }
#pragma GCC unroll 6
          for (int i = 0; i < TILE_ROWS; i++) {
            if (row + i >= bottom) break;
            float *out = product->result + (row + i) * stride + column;
            Vector *pair = (Vector *)out;
            if (width == TILE_COLUMNS && front == 0) {
              pair[0] = sums[i][0];
              pair[1] = sums[i][1];
            } else if (width == TILE_COLUMNS) {
              pair[0] += sums[i][0];
              pair[1] += sums[i][1];
            } else {
              // Indexing `sums` by a variable would move all of it out of the registers.
              float edge[TILE_COLUMNS];
              ((Vector *)edge)[0] = sums[i][0];
              ((Vector *)edge)[1] = sums[i][1];
              for (int j = 0; j < width; j++) out[j] = front ? out[j] + edge[j] : edge[j];
            }
          }
        }
      }
    }
  }
}

#undef LANES
#undef KERNEL
#undef TARGET
