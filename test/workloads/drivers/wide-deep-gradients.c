#include "gradient-check.h"
#include "wide-deep/model.h"

enum { BATCH = 7 };

static Model model;
static Examples data;

static double loss(void) {
  const float *logits = model_forward(&model, data, 0);
  double total = 0;
  for (int row = 0; row < BATCH; row++) total += cross_entropy(logits[row], data.rows[row].label);
  return total / BATCH;
}

int __wrap_main(void) {
  data = synthetic_examples();
  model = model_create(BATCH);
  // An update makes the biases non-zero, and leaves gradients behind that the next pass must replace.
  model_forward(&model, data, BATCH);
  model_backward(&model);
  adam_update(&model.parameters, 0, 0.002f);
  loss();
  model_backward(&model);

  const Layout at = model.at;
  check_tensor("wide", model.parameters, at.wide, at.embeddings, loss);
  check_tensor("embeddings", model.parameters, at.embeddings, at.weights[0], loss);
  for (int layer = 0; layer < DENSE_LAYERS; layer++) {
    const size_t end = layer + 1 < DENSE_LAYERS ? at.weights[layer + 1] : model.parameters.count;
    check_tensor("weights", model.parameters, at.weights[layer], at.biases[layer], loss);
    check_tensor("biases", model.parameters, at.biases[layer], end, loss);
  }
  return 0;
}
