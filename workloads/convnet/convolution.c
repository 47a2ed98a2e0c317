#include "convolution.h"

#include <string.h>

#include "../common/gemm.h"
#include "../common/layers.h"

enum { TAPS = 9, PADDING = -1 };

// Where the input under one tap of an output pixel starts, or PADDING.
static int tap_offset(Convolution shape, int pixel, int tap) {
  const int side = SIDE * shape.stride;
  const int y = pixel / SIDE * shape.stride + tap / 3 - 1, x = pixel % SIDE * shape.stride + tap % 3 - 1;
  return y < 0 || y >= side || x < 0 || x >= side ? PADDING : (y * side + x) * shape.input_channels;
}

// Writes a row per output pixel, holding all the inputs that it sees.
static void gather_patches(Convolution shape, const float *input, float *patches) {
  const size_t bytes = shape.input_channels * sizeof(float);
  for (int pixel = 0; pixel < PIXELS; pixel++) {
    for (int tap = 0; tap < TAPS; tap++, patches += shape.input_channels) {
      const int offset = tap_offset(shape, pixel, tap);
      if (offset == PADDING) {
        memset(patches, 0, bytes);
      } else {
        memcpy(patches, input + offset, bytes);
      }
    }
  }
}

static void scatter_patches(Convolution shape, const float *patches, float *input_delta) {
  for (int pixel = 0; pixel < PIXELS; pixel++) {
    for (int tap = 0; tap < TAPS; tap++, patches += shape.input_channels) {
      const int offset = tap_offset(shape, pixel, tap);
      if (offset != PADDING) add_into(input_delta + offset, patches, shape.input_channels);
    }
  }
}

void convolve(Convolution shape, const float *weights, const float *input, const float *shortcut,
              float *output) {
  _Alignas(64) float patches[TAPS * FEATURES];
  const int patch = TAPS * shape.input_channels;
  gather_patches(shape, input, patches);
  gemm((Product){PIXELS, CHANNELS, patch, row_major(patches, patch), row_major(weights, CHANNELS), output});
  if (shortcut) add_into(output, shortcut, FEATURES);
  add_bias_and_rectify(output, PIXELS, CHANNELS, weights + weight_count(shape));
}

void convolve_backward(Convolution shape, const float *weights, const float *input, const float *delta,
                       float *gradients, float *input_delta) {
  _Alignas(64) float patches[TAPS * FEATURES];
  const int patch = TAPS * shape.input_channels;
  gather_patches(shape, input, patches);
  gemm((Product){patch, CHANNELS, PIXELS, transposed(patches, patch), row_major(delta, CHANNELS), gradients});
  for (int column = 0; column < CHANNELS; column += SUMMED_COLUMNS) {
    sum_columns(gradients + weight_count(shape), delta, PIXELS, CHANNELS, column);
  }
  if (!input_delta) return;
  gemm(
      (Product){PIXELS, patch, CHANNELS, row_major(delta, CHANNELS), transposed(weights, CHANNELS), patches});
  scatter_patches(shape, patches, input_delta);
}
