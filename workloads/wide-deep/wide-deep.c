#include "../common/options.h"
#include "../common/report.h"
#include "model.h"

enum { SCORED_ROWS = 4096 };

static const double LEARNING_RATE = 0.002;

// The shortest run allowed ends near 0.17 and 0.34. Ignoring the inputs scores 0.69 and 0.55.
static const double SYNTHETIC_LOSS_CEILING = 0.25, ADULT_LOSS_CEILING = 0.4;

typedef struct {
  double loss, accuracy;
} Score;

static Model model;
static Examples training;

static void train_step(int step, float learning_rate) {
  model_forward(&model, training, (long)step * model.batch);
  model_backward(&model);
  adam_update(&model.parameters, step, learning_rate);
}

static Score score(Examples data) {
  Score total = {0};
  for (int first = 0; first < data.count; first += model.batch) {
    const float *logits = model_forward(&model, data, first);
    for (int row = 0; row < model.batch && first + row < data.count; row++) {
      const float label = data.rows[first + row].label;
      total.loss += cross_entropy(logits[row], label);
      total.accuracy += (logits[row] > 0) == label;
    }
  }
  return (Score){total.loss / data.count, total.accuracy / data.count};
}

int main(int argc, char **argv) {
  options_parse(argc, argv, (const char *const[]){"steps", "batch", "data", NULL});
  const int steps = option_integer("steps", 100, 20, 100000);
  const int batch = option_integer("batch", 256, 128, 4096);
  const char *folder = option_text("data", "");
  const bool adult = *folder != '\0';

  Examples test = {0};
  if (adult) {
    read_adult(folder, &training, &test);
  } else {
    training = synthetic_examples();
  }
  model = model_create(batch);
  time_training(steps, batch, LEARNING_RATE, train_step);

  report_text("data", adult ? "adult" : "synthetic");
  if (adult) report_number("accuracy_ratio", score(test).accuracy);
  // Training rows are scored because a long run overfits, and its loss on other rows then has no bound.
  const Examples scored = {training.rows, training.count < SCORED_ROWS ? training.count : SCORED_ROWS};
  return finish_training(score(scored).loss, adult ? ADULT_LOSS_CEILING : SYNTHETIC_LOSS_CEILING);
}
