// A 3 x 3 convolution of one square image with zero padding, as a matrix product. Images are stored as
// [y][x][channel], and weights as [dy][dx][input channel][output channel] followed by a bias per output
// channel.
#pragma once

// Every convolution gives an image of this size.
enum { SIDE = 8, CHANNELS = 32, PIXELS = SIDE * SIDE, FEATURES = PIXELS * CHANNELS };

typedef struct {
  int stride;          // The input's side is SIDE * stride.
  int input_channels;  // At most CHANNELS.
} Convolution;

// The number of weights, which is also where the biases start.
static inline int weight_count(Convolution shape) { return 9 * shape.input_channels * CHANNELS; }

// output = max(0, convolution + bias + shortcut). `shortcut` may be NULL.
void convolve(Convolution shape, const float *weights, const float *input, const float *shortcut,
              float *output);

// `delta` is the gradient by the output before its rectifier. Sets `gradients`, which are laid out as the
// weights are, and adds to `input_delta` unless that is NULL.
void convolve_backward(Convolution shape, const float *weights, const float *input, const float *delta,
                       float *gradients, float *input_delta);
