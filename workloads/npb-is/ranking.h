// Ranks integer keys. They are first copied into groups by their leading bits, and then counted group by
// group: the counters in use stay in cache, and no thread needs a histogram of its own.
#pragma once

#include <stdint.h>

enum { LOG2_GROUPS = 8, GROUPS = 1 << LOG2_GROUPS };

typedef struct {
  long key_count;
  int low_bits;  // The bits of a key below those that name its group; at most 16.
  uint32_t *keys;
  uint32_t *ranks;  // For each value, the number of smaller keys.

  uint16_t *grouped;            // The keys' low bits, in order of group.
  uint32_t (*cursors)[GROUPS];  // For each thread, where its next key of each group goes.
  uint32_t group_starts[GROUPS + 1];
} Ranking;

// The caller fills in the keys, which must be below 2^key_bits.
Ranking ranking_create(long key_count, int key_bits);

// Computes every rank from scratch.
void rank_keys(Ranking *ranking);
