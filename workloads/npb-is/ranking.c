#include "ranking.h"

#include <omp.h>
#include <string.h>

#include "../common/nas.h"
#include "../common/vector.h"

// In keys: one cache line further along a group, since there are more groups than the hardware can follow.
enum { WRITE_AHEAD = 32 };

Ranking ranking_create(long key_count, int key_bits) {
  return (Ranking){
      .key_count = key_count,
      .low_bits = key_bits - LOG2_GROUPS,
      .keys = nas_allocate(key_count, sizeof(uint32_t)),
      .ranks = nas_allocate(1L << key_bits, sizeof(uint32_t)),
      .grouped = nas_allocate(key_count, sizeof(uint16_t)),
      .cursors = nas_allocate(omp_get_max_threads(), sizeof(uint32_t[GROUPS])),
  };
}

VECTORISED static void count_groups(const Ranking *ranking, Range share, uint32_t *restrict sizes) {
  memset(sizes, 0, sizeof(uint32_t[GROUPS]));
#pragma GCC unroll 4
  for (long i = share.first; i < share.end; i++) sizes[ranking->keys[i] >> ranking->low_bits]++;
}

// Turns every thread's group sizes into the places where it starts to write.
static void place_groups(Ranking *ranking, int threads) {
  uint32_t next[GROUPS] = {0}, *starts = ranking->group_starts;
  for (int thread = 0; thread < threads; thread++) {
    for (int group = 0; group < GROUPS; group++) next[group] += ranking->cursors[thread][group];
  }
  for (int group = 0; group < GROUPS; group++) starts[group + 1] = starts[group] + next[group];
  memcpy(next, starts, sizeof next);
  for (int thread = 0; thread < threads; thread++) {
    for (int group = 0; group < GROUPS; group++) {
      uint32_t size = ranking->cursors[thread][group];
      ranking->cursors[thread][group] = next[group];
      next[group] += size;
    }
  }
}

VECTORISED static void copy_to_groups(const Ranking *ranking, Range share, uint32_t *restrict cursors) {
  uint32_t low_mask = (1u << ranking->low_bits) - 1;
#pragma GCC unroll 4
  for (long i = share.first; i < share.end; i++) {
    uint32_t key = ranking->keys[i];
    uint16_t *place = ranking->grouped + cursors[key >> ranking->low_bits]++;
    __builtin_prefetch(place + WRITE_AHEAD, 1);
    *place = key & low_mask;
  }
}

VECTORISED static void rank_group(const Ranking *ranking, int group) {
  long values = 1L << ranking->low_bits;
  long first = ranking->group_starts[group], end = ranking->group_starts[group + 1];
  uint32_t *ranks = ranking->ranks + group * values;
  memset(ranks, 0, values * sizeof *ranks);
#pragma GCC unroll 4
  for (long i = first; i < end; i++) ranks[ranking->grouped[i]]++;
  uint32_t smaller = first;
  for (long value = 0; value < values; value++) {
    uint32_t count = ranks[value];
    ranks[value] = smaller;
    smaller += count;
  }
}

void rank_keys(Ranking *ranking) {
#pragma omp parallel
  {
    Range share = nas_share(ranking->key_count);
    uint32_t *cursors = ranking->cursors[omp_get_thread_num()];
    count_groups(ranking, share, cursors);
#pragma omp barrier
#pragma omp single
    place_groups(ranking, omp_get_num_threads());
    copy_to_groups(ranking, share, cursors);
#pragma omp barrier
    // The keys follow a bell curve, so the groups differ widely in size.
#pragma omp for schedule(dynamic) nowait
    for (int group = 0; group < GROUPS; group++) rank_group(ranking, group);
  }
}
