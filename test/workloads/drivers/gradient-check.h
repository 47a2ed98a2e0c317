// Compares back-propagated gradients with central differences of the loss.
#pragma once

#include <math.h>
#include <stdio.h>

#include "common/seeded.h"
#include "common/training.h"

// Prints a JSON line with the relative error over a sample of the parameters from `begin` to `end`.
static void check_tensor(const char *name, Parameters parameters, size_t begin, size_t end,
                         double (*loss)(void)) {
  const float nudge = 1e-7;
  double error = 0, size = 0;
  for (int sample = 0; sample < 16; sample++) {
    size_t at = begin + seeded_bits(begin, sample) % (end - begin);
    // A batch touches few rows of a table, so half of the samples look for one that it did touch.
    while (sample % 2 && parameters.gradients[at] == 0 && at + 1 < end) at++;
    const float value = parameters.values[at];
    parameters.values[at] = value + nudge;
    const double above = loss();
    parameters.values[at] = value - nudge;
    const double below = loss();
    parameters.values[at] = value;
    const double numerical = (above - below) / (2 * nudge);
    error += pow(numerical - parameters.gradients[at], 2);
    size += pow(numerical, 2);
  }
  printf("{\"tensor\":\"%s at %zu\",\"error\":%g}\n", name, begin, sqrt(error / size));
}
