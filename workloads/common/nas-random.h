// The NAS random stream: x_k = 5^13 x_(k-1) mod 2^46, delivered as x_k / 2^46.
#pragma once

#include <stdint.h>
#include <string.h>

#include "vector.h"

enum { NAS_SEED = 314159265, RANDOM_MULTIPLIER = 1220703125, RANDOM_LANES = 16 };

// Holds x_k in its top 46 bits, so that the wrap-around of a 64-bit product is the modulus.
typedef uint64_t RandomStream;

VECTOR_INLINE uint64_t random_multiplier_power(uint64_t exponent) {
  uint64_t power = 1;
  for (uint64_t square = RANDOM_MULTIPLIER; exponent; exponent >>= 1, square *= square) {
    if (exponent & 1) power *= square;
  }
  return power;
}

// The stream as it stands after `skipped` numbers, which lets a thread start anywhere.
VECTOR_INLINE RandomStream random_stream(uint64_t seed, uint64_t skipped) {
  return (seed << 18) * random_multiplier_power(skipped);
}

// Builds a double in [1, 2) from the bits: only AVX-512 converts 64-bit integers in vectors.
VECTOR_INLINE double random_fraction(RandomStream stream) {
  uint64_t bits = stream >> 12 | 0x3ff0000000000000;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value - 1;
}

VECTOR_INLINE double random_next(RandomStream *stream) {
  *stream *= RANDOM_MULTIPLIER;
  return random_fraction(*stream);
}

// The next `count` numbers, a multiple of RANDOM_LANES. Each lane leaps over the numbers of the others.
VECTOR_INLINE void random_fill(RandomStream *stream, double *numbers, long count) {
  RandomStream lanes[RANDOM_LANES], next = *stream;
  for (int lane = 0; lane < RANDOM_LANES; lane++) lanes[lane] = next *= RANDOM_MULTIPLIER;
  uint64_t leap = random_multiplier_power(RANDOM_LANES);
  for (long i = 0; i < count; i += RANDOM_LANES) {
#pragma omp simd
    for (int lane = 0; lane < RANDOM_LANES; lane++) {
      numbers[i + lane] = random_fraction(lanes[lane]);
      lanes[lane] *= leap;
    }
  }
  *stream *= random_multiplier_power(count);
}
