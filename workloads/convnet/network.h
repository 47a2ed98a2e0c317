// A small residual network (He et al., 2015): a strided convolution, two blocks of two convolutions with a
// shortcut, average pooling and a linear classifier.
#pragma once

#include "../common/training.h"
#include "images.h"

enum { BLOCKS = 2, CONVOLUTIONS = 1 + 2 * BLOCKS };

typedef struct {
  Parameters parameters;
  size_t at[CONVOLUTIONS + 1];  // Where each convolution's parameters start, then the classifier's.
  int batch;
  float *image_gradients;  // One full set for each image of a batch.
} Network;

Network network_create(int batch);

// The mean cross-entropy of `count` images.
double network_loss(const Network *network, const Image *images, int count);

// Sets the gradients of the mean cross-entropy of one batch of images.
void network_gradients(Network *network, const Image *images);
