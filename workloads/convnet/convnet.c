#include "../common/options.h"
#include "../common/report.h"
#include "network.h"

enum { IMAGES = 2048, SCORED_IMAGES = 128 };

static const double LEARNING_RATE = 0.003;

// The shortest run allowed ends below 0.1. Guessing scores 2.08.
static const double LOSS_CEILING = 0.5;

static Network network;
static Image *images;

static void train_step(int step, float learning_rate) {
  const int batches = IMAGES / network.batch;
  network_gradients(&network, images + step % batches * network.batch);
  adam_update(&network.parameters, step, learning_rate);
}

int main(int argc, char **argv) {
  options_parse(argc, argv, (const char *const[]){"steps", "batch", NULL});
  const int steps = option_integer("steps", 50, 30, 100000);
  const int batch = option_integer("batch", 32, 16, 512);

  images = synthetic_images(IMAGES);
  network = network_create(batch);
  time_training(steps, batch, LEARNING_RATE, train_step);

  report_text("data", "synthetic");
  return finish_training(network_loss(&network, images, SCORED_IMAGES), LOSS_CEILING);
}
