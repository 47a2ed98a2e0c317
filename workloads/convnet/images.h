// Synthetic pictures of noisy stripes. The class is the stripes' direction; phase, spacing and colour are
// random, so no single pixel and no average gives it away.
#pragma once

enum { IMAGE_SIDE = 16, COLOURS = 3, CLASSES = 8 };

typedef struct {
  float pixels[IMAGE_SIDE * IMAGE_SIDE * COLOURS];
  int label;
} Image;

Image *synthetic_images(int count);
