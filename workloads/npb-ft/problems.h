#pragma once

#include "../common/nas.h"

enum { MAX_STEPS = 20 };

typedef struct {
  int sides[3], steps;
  double official_checksums[MAX_STEPS][2];  // Real and imaginary parts.
} Problem;

extern const Problem problems[CLASS_COUNT];
