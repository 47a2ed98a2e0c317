#include "walk.h"

// The links are a linear congruential generator of full period: one cycle through the whole table.
enum { LINKS = 1 << 16, MULTIPLIER = 25173, INCREMENT = 13849 };

static uint32_t links[LINKS];

void walk_prepare(void) {
  for (uint32_t i = 0; i < LINKS; i++) links[i] = (MULTIPLIER * i + INCREMENT) % LINKS;
}

uint32_t walk(uint32_t start, long hops) {
  uint32_t position = start % LINKS;
  for (long hop = 0; hop < hops; hop++) position = links[position];
  return position;
}

// Two hops are again one such generator, so the stride doubles with each bit of `hops`.
uint32_t walk_end(uint32_t start, long hops) {
  uint32_t position = start, multiplier = MULTIPLIER, increment = INCREMENT;
  for (; hops > 0; hops /= 2) {
    if (hops % 2) position = multiplier * position + increment;
    increment *= multiplier + 1;
    multiplier *= multiplier;
  }
  return position % LINKS;
}
