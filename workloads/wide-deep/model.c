#include "model.h"

#include <math.h>
#include <string.h>

#include "../common/gemm.h"
#include "../common/layers.h"

enum {
  BUCKETS = 256,
  EMBEDDING = 16,
  EMBEDDED = CATEGORIES * EMBEDDING,
  INPUTS = EMBEDDED + NUMBERS,
  CROSS_BUCKETS = 1024,
  WIDE_PER_CATEGORY = BUCKETS + CROSS_BUCKETS,
};

static const int WIDTHS[DENSE_LAYERS + 1] = {INPUTS, 512, 256, 128, 1};

static int embedding_index(const Example *example, int category) {
  return (category * BUCKETS + example->categories[category]) * EMBEDDING;
}

static int single_index(const Example *example, int category) {
  return category * WIDE_PER_CATEGORY + example->categories[category];
}

// Each category is crossed with the next.
static int cross_index(const Example *example, int category) {
  const int pair = example->categories[category] * 37 + example->categories[(category + 1) % CATEGORIES];
  return category * WIDE_PER_CATEGORY + BUCKETS + pair % CROSS_BUCKETS;
}

Model model_create(int batch) {
  Model model = {.batch = batch, .examples = allocate_resident(batch * sizeof(Example))};
  model.at.embeddings = CATEGORIES * WIDE_PER_CATEGORY;
  size_t count = model.at.embeddings + BUCKETS * EMBEDDED;
  for (int layer = 0; layer < DENSE_LAYERS; layer++) {
    model.at.weights[layer] = count;
    model.at.biases[layer] = count + WIDTHS[layer] * WIDTHS[layer + 1];
    count = model.at.biases[layer] + WIDTHS[layer + 1];
  }
  model.parameters = parameters_create(count);

  float *values = model.parameters.values;
  fill_uniform(values + model.at.embeddings, BUCKETS * EMBEDDED, 0, 0.1f);
  for (int layer = 0; layer < DENSE_LAYERS; layer++) {
    fill_uniform(values + model.at.weights[layer], WIDTHS[layer] * WIDTHS[layer + 1], 1 + layer,
                 sqrtf(6.0f / WIDTHS[layer]));
  }
  for (int layer = 0; layer <= DENSE_LAYERS; layer++) {
    model.activations[layer] = allocate_resident(batch * WIDTHS[layer] * sizeof(float));
    model.deltas[layer] = allocate_resident(batch * WIDTHS[layer] * sizeof(float));
  }
  return model;
}

static void embed(Model *model, int row) {
  const Example *example = &model->examples[row];
  const float *table = model->parameters.values + model->at.embeddings;
  float *input = model->activations[0] + row * INPUTS;
  for (int i = 0; i < CATEGORIES; i++) {
    memcpy(input + i * EMBEDDING, table + embedding_index(example, i), EMBEDDING * sizeof(float));
  }
  memcpy(input + EMBEDDED, example->numbers, sizeof example->numbers);
}

const float *model_forward(Model *model, Examples data, long first) {
  const float *values = model->parameters.values;
#pragma omp parallel for
  for (int row = 0; row < model->batch; row++) {
    model->examples[row] = data.rows[(first + row) % data.count];
    embed(model, row);
  }

  for (int layer = 0; layer < DENSE_LAYERS; layer++) {
    const int inputs = WIDTHS[layer], outputs = WIDTHS[layer + 1];
    float *output = model->activations[layer + 1];
    gemm((Product){model->batch, outputs, inputs, row_major(model->activations[layer], inputs),
                   row_major(values + model->at.weights[layer], outputs), output});
    if (layer == DENSE_LAYERS - 1) break;
#pragma omp parallel for
    for (int row = 0; row < model->batch; row++) {
      add_bias_and_rectify(output + row * outputs, 1, outputs, values + model->at.biases[layer]);
    }
  }

  float *logits = model->activations[DENSE_LAYERS];
  const float *wide = values + model->at.wide;
#pragma omp parallel for
  for (int row = 0; row < model->batch; row++) {
    const Example *example = &model->examples[row];
    float logit = logits[row] + values[model->at.biases[DENSE_LAYERS - 1]];
    for (int i = 0; i < CATEGORIES; i++)
      logit += wide[single_index(example, i)] + wide[cross_index(example, i)];
    logits[row] = logit;
    const float error = 1 / (1 + expf(-logit)) - example->label;
    model->deltas[DENSE_LAYERS][row] = fabsf(error) < NEGLIGIBLE_ERROR ? 0 : error / model->batch;
  }
  return logits;
}

// A category has tables of its own, so threads that take one each never write to the same place.
static void backward_tables(Model *model, int category) {
  float *wide = model->parameters.gradients + model->at.wide;
  float *table = model->parameters.gradients + model->at.embeddings;
  memset(wide + category * WIDE_PER_CATEGORY, 0, WIDE_PER_CATEGORY * sizeof(float));
  memset(table + category * BUCKETS * EMBEDDING, 0, BUCKETS * EMBEDDING * sizeof(float));
  for (int row = 0; row < model->batch; row++) {
    const Example *example = &model->examples[row];
    wide[single_index(example, category)] += model->deltas[DENSE_LAYERS][row];
    wide[cross_index(example, category)] += model->deltas[DENSE_LAYERS][row];
    add_into(table + embedding_index(example, category),
             model->deltas[0] + row * INPUTS + category * EMBEDDING, EMBEDDING);
  }
}

void model_backward(Model *model) {
  float *gradients = model->parameters.gradients;
  for (int layer = DENSE_LAYERS - 1; layer >= 0; layer--) {
    const int inputs = WIDTHS[layer], outputs = WIDTHS[layer + 1];
    const float *input = model->activations[layer], *delta = model->deltas[layer + 1];
    gemm((Product){inputs, outputs, model->batch, transposed(input, inputs), row_major(delta, outputs),
                   gradients + model->at.weights[layer]});
    gemm((Product){model->batch, inputs, outputs, row_major(delta, outputs),
                   transposed(model->parameters.values + model->at.weights[layer], outputs),
                   model->deltas[layer]});
#pragma omp parallel
    {
#pragma omp for nowait
      for (int column = 0; column < outputs; column += SUMMED_COLUMNS) {
        sum_columns(gradients + model->at.biases[layer], delta, model->batch, outputs, column);
      }
      if (layer > 0) {
#pragma omp for nowait
        for (int row = 0; row < model->batch; row++) {
          rectify_backward(model->deltas[layer] + row * inputs, input + row * inputs, inputs);
        }
      }
    }
  }
#pragma omp parallel for
  for (int category = 0; category < CATEGORIES; category++) backward_tables(model, category);
}

double cross_entropy(float logit, float label) {
  return fmax(logit, 0) - logit * label + log1p(exp(-fabs(logit)));
}
