// Spoils the gradients before each update, in the way that FAULT names.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/training.h"

// Covers the last layer of either model.
enum { LAST_LAYER = 264 };

void __real_adam_update(Parameters *parameters, int step, float learning_rate);

void __wrap_adam_update(Parameters *parameters, int step, float learning_rate) {
  const char *fault = getenv("FAULT");
  float *gradients = parameters->gradients;
  if (strcmp(fault, "frozen") == 0) memset(gradients, 0, (parameters->count - LAST_LAYER) * sizeof(float));
  if (strcmp(fault, "uphill") == 0) learning_rate = -learning_rate;
  if (strcmp(fault, "nan") == 0) gradients[parameters->count - 1] = NAN;
  __real_adam_update(parameters, step, learning_rate);
}
