#pragma once

#include "grid.h"

// The right-hand side. Every point draws a random number; the ten highest get +1, and the ten lowest -1.
Grid charges_create(int side);
