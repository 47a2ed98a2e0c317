#include "convnet/convolution.h"
#include "convnet/network.h"
#include "gradient-check.h"

enum { BATCH = 2 };

static Network network;
static Image *images;

static double loss(void) { return network_loss(&network, images, BATCH); }

int __wrap_main(void) {
  images = synthetic_images(2 * BATCH);
  network = network_create(BATCH);
  // An update makes the biases non-zero, and leaves gradients behind that the next pass must replace.
  network_gradients(&network, images + BATCH);
  adam_update(&network.parameters, 0, 0.002f);
  network_gradients(&network, images);

  for (int layer = 0; layer <= CONVOLUTIONS; layer++) {
    const size_t end = layer < CONVOLUTIONS ? network.at[layer + 1] : network.parameters.count;
    const size_t biases = end - (layer < CONVOLUTIONS ? CHANNELS : CLASSES);
    check_tensor("weights", network.parameters, network.at[layer], biases, loss);
    check_tensor("biases", network.parameters, biases, end, loss);
  }
  return 0;
}
