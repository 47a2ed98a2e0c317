#include "images.h"

#include <math.h>

#include "../common/seeded.h"
#include "../common/training.h"

enum { PHASE_STREAM = 100, SPACING_STREAM, COLOUR_STREAM, NOISE_STREAM };

static void draw(Image *image, int index) {
  image->label = index % CLASSES;
  const float angle = M_PI * image->label / CLASSES, phase = M_PI * seeded_uniform(PHASE_STREAM, index);
  const float frequency = 1.5f + 0.2f * seeded_uniform(SPACING_STREAM, index);
  const float across = frequency * cosf(angle), down = frequency * sinf(angle);
  for (int pixel = 0; pixel < IMAGE_SIDE * IMAGE_SIDE; pixel++) {
    const float wave = sinf(across * (pixel % IMAGE_SIDE) + down * (pixel / IMAGE_SIDE) + phase);
    for (int colour = 0; colour < COLOURS; colour++) {
      const int at = pixel * COLOURS + colour;
      const float strength = 1 + 0.3f * seeded_uniform(COLOUR_STREAM, index * COLOURS + colour);
      const float noise = seeded_uniform(NOISE_STREAM, index * IMAGE_SIDE * IMAGE_SIDE * COLOURS + at);
      image->pixels[at] = strength * wave + noise;
    }
  }
}

Image *synthetic_images(int count) {
  Image *images = allocate_resident(count * sizeof *images);
  for (int index = 0; index < count; index++) draw(&images[index], index);
  return images;
}
