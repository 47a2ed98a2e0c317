#include <math.h>

#include "../common/seeded.h"
#include "../common/training.h"
#include "examples.h"

enum { ROWS = 32768, VALUES_PER_CATEGORY = 16 };
enum { CATEGORY_STREAM = 100, EFFECT_STREAM, NUMBER_STREAM };

// Most of the label comes from products of numbers. No linear model can learn those, so the loss falls only
// if the dense layers train.
Examples synthetic_examples(void) {
  Example *rows = allocate_resident(ROWS * sizeof *rows);
  for (int row = 0; row < ROWS; row++) {
    Example *example = &rows[row];
    double score = 0;
    for (int i = 0; i < CATEGORIES; i++) {
      example->categories[i] = seeded_bits(CATEGORY_STREAM, row * CATEGORIES + i) % VALUES_PER_CATEGORY;
      score += 0.25 * seeded_uniform(EFFECT_STREAM, i * VALUES_PER_CATEGORY + example->categories[i]);
    }
    for (int i = 0; i < NUMBERS; i++) {
      example->numbers[i] = sqrtf(3) * seeded_uniform(NUMBER_STREAM, row * NUMBERS + i);
    }
    for (int i = 0; i < NUMBERS; i += 2) score += (double)example->numbers[i] * example->numbers[i + 1];
    example->label = score > 0;
  }
  return (Examples){rows, ROWS};
}
