// Counter-based random numbers: the same on any thread count, and easy to repeat in another language.
#pragma once

#include <stdint.h>

// Value `index` of `stream`, by the SplitMix64 finaliser.
static inline uint64_t seeded_bits(uint32_t stream, uint32_t index) {
  uint64_t bits = (((uint64_t)stream << 32 | index) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// Uniform in [-1, 1).
static inline float seeded_uniform(uint32_t stream, uint32_t index) {
  return (float)(seeded_bits(stream, index) >> 40) / (1 << 23) - 1;
}
