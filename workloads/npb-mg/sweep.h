#pragma once

#include "operators.h"

// Gives the result of running the operations one after another, with about one pass over memory. Their
// outputs must be of one size, and a grid of another size must be only read.
void sweep(const Operation *operations, int count);
