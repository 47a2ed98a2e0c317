// Included ahead of a model's sources, so that it computes in double precision. In single precision no nudge
// is both large enough to beat rounding and small enough to miss the rectifiers' kinks.
#include <math.h>
#include <omp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define float double
