#include "network.h"

#include <math.h>
#include <string.h>

#include "../common/layers.h"
#include "convolution.h"

enum { CLASSIFIER = CONVOLUTIONS, CLASSIFIER_WEIGHTS = CHANNELS * CLASSES };

static const Convolution STEM = {IMAGE_SIDE / SIDE, COLOURS}, INNER = {1, CHANNELS};

// What the backward pass needs of one image's forward pass.
typedef struct {
  _Alignas(64) float outputs[CONVOLUTIONS][FEATURES];
  float pooled[CHANNELS];
  double probabilities[CLASSES];
} Pass;

Network network_create(int batch) {
  Network network = {.batch = batch};
  for (int layer = 0; layer < CONVOLUTIONS; layer++) {
    network.at[layer + 1] = network.at[layer] + weight_count(layer ? INNER : STEM) + CHANNELS;
  }
  network.parameters = parameters_create(network.at[CLASSIFIER] + CLASSIFIER_WEIGHTS + CLASSES);
  network.image_gradients = allocate_resident(batch * network.parameters.count * sizeof(float));

  float *values = network.parameters.values;
  for (int layer = 0; layer < CONVOLUTIONS; layer++) {
    const int count = weight_count(layer ? INNER : STEM);
    // There is no batch normalisation, so each block starts close to the identity instead.
    const float scale = layer > 0 && layer % 2 == 0 ? 0.25f : 1;
    fill_uniform(values + network.at[layer], count, layer, scale * sqrtf(6.0f * CHANNELS / count));
  }
  fill_uniform(values + network.at[CLASSIFIER], CLASSIFIER_WEIGHTS, CLASSIFIER, sqrtf(1.0f / CHANNELS));
  return network;
}

static void classify(const float *weights, Pass *pass) {
  for (int column = 0; column < CHANNELS; column += SUMMED_COLUMNS) {
    sum_columns(pass->pooled, pass->outputs[CONVOLUTIONS - 1], PIXELS, CHANNELS, column);
  }
  for (int channel = 0; channel < CHANNELS; channel++) pass->pooled[channel] /= PIXELS;

  double logits[CLASSES], largest = -INFINITY, total = 0;
  for (int label = 0; label < CLASSES; label++) {
    logits[label] = weights[CLASSIFIER_WEIGHTS + label];
    for (int channel = 0; channel < CHANNELS; channel++) {
      logits[label] += pass->pooled[channel] * weights[label * CHANNELS + channel];
    }
    largest = fmax(largest, logits[label]);
  }
  for (int label = 0; label < CLASSES; label++)
    total += pass->probabilities[label] = exp(logits[label] - largest);
  for (int label = 0; label < CLASSES; label++) pass->probabilities[label] /= total;
}

static void forward(const Network *network, const Image *image, Pass *pass) {
  const float *values = network->parameters.values;
  convolve(STEM, values, image->pixels, NULL, pass->outputs[0]);
  for (int layer = 1; layer < CONVOLUTIONS; layer++) {
    const float *shortcut = layer % 2 == 0 ? pass->outputs[layer - 2] : NULL;
    convolve(INNER, values + network->at[layer], pass->outputs[layer - 1], shortcut, pass->outputs[layer]);
  }
  classify(values + network->at[CLASSIFIER], pass);
}

static void classify_backward(const Network *network, const Image *image, const Pass *pass, float *gradients,
                              float *delta) {
  const float *weights = network->parameters.values + network->at[CLASSIFIER];
  float pixel_delta[CHANNELS] = {0};
  for (int label = 0; label < CLASSES; label++) {
    const double miss = pass->probabilities[label] - (label == image->label);
    const float error = fabs(miss) < NEGLIGIBLE_ERROR ? 0 : miss / network->batch;
    gradients[CLASSIFIER_WEIGHTS + label] = error;
    for (int channel = 0; channel < CHANNELS; channel++) {
      gradients[label * CHANNELS + channel] = error * pass->pooled[channel];
      pixel_delta[channel] += error * weights[label * CHANNELS + channel] / PIXELS;
    }
  }
  for (int pixel = 0; pixel < PIXELS; pixel++)
    memcpy(delta + pixel * CHANNELS, pixel_delta, sizeof pixel_delta);
}

static void backward(const Network *network, const Image *image, const Pass *pass, float *gradients) {
  const float *values = network->parameters.values;
  _Alignas(64) float deltas[CONVOLUTIONS][FEATURES] = {0};
  classify_backward(network, image, pass, gradients + network->at[CLASSIFIER], deltas[CONVOLUTIONS - 1]);
  for (int layer = CONVOLUTIONS - 1; layer > 0; layer--) {
    rectify_backward(deltas[layer], pass->outputs[layer], FEATURES);
    if (layer % 2 == 0) add_into(deltas[layer - 2], deltas[layer], FEATURES);
    convolve_backward(INNER, values + network->at[layer], pass->outputs[layer - 1], deltas[layer],
                      gradients + network->at[layer], deltas[layer - 1]);
  }
  rectify_backward(deltas[0], pass->outputs[0], FEATURES);
  convolve_backward(STEM, values, image->pixels, deltas[0], gradients, NULL);
}

double network_loss(const Network *network, const Image *images, int count) {
  double total = 0;
#pragma omp parallel for ordered schedule(static, 1)
  for (int i = 0; i < count; i++) {
    Pass pass;
    forward(network, &images[i], &pass);
#pragma omp ordered
    total -= log(pass.probabilities[images[i].label]);
  }
  return total / count;
}

// Gradients are kept by image and not by thread, so that their sum is the same on any thread count.
void network_gradients(Network *network, const Image *images) {
  const int count = network->parameters.count;
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < network->batch; i++) {
      Pass pass;
      forward(network, &images[i], &pass);
      backward(network, &images[i], &pass, network->image_gradients + (size_t)i * count);
    }
#pragma omp for nowait
    for (int column = 0; column < count; column += SUMMED_COLUMNS) {
      sum_columns(network->parameters.gradients, network->image_gradients, network->batch, count, column);
    }
  }
}
