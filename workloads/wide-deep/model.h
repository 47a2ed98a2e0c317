// Wide and deep learning (Cheng et al., 2016): a linear model over categories and their crosses, added to a
// dense network over embeddings and numbers. ../pytorch-wide-deep/train.py holds the same model.
#pragma once

#include "../common/training.h"
#include "examples.h"

enum { DENSE_LAYERS = 4 };

// Where each tensor starts in the flat parameters.
typedef struct {
  size_t wide, embeddings, weights[DENSE_LAYERS], biases[DENSE_LAYERS];
} Layout;

typedef struct {
  Parameters parameters;
  Layout at;
  int batch;
  Example *examples;                     // The batch of the last forward pass.
  float *activations[DENSE_LAYERS + 1];  // The input of each layer, then the logits.
  float *deltas[DENSE_LAYERS + 1];       // The gradient of the loss by each of those.
} Model;

Model model_create(int batch);

// Computes the logits of the batch that starts at row `first`, wrapping round at the end of the data.
const float *model_forward(Model *model, Examples data, long first);

// Sets the gradients of the mean cross-entropy of the last forward pass.
void model_backward(Model *model);

double cross_entropy(float logit, float label);
