// NAS IS: ranks integer keys, ten times over.
#include "../common/clock.h"
#include "../common/nas-random.h"
#include "../common/nas.h"
#include "ranking.h"

enum { ROUNDS = 10, PROBES = 5, DRAWS_PER_KEY = 4, BATCH_KEYS = 256 };

// In round t, the key at `position` has the official rank base + slope * t.
typedef struct {
  int position, base, slope;
} Probe;

typedef struct {
  int log2_keys, key_bits;
  Probe probes[PROBES];
} Problem;

// clang-format off
static const Problem problems[CLASS_COUNT] = {
    [CLASS_S] = {16, 11, {{48427, 0, 1}, {17148, 18, 1}, {23627, 346, 1},
                          {62548, 64917, -1}, {4431, 65463, -1}}},
    [CLASS_W] = {20, 16, {{357773, 1249 - 2, 1}, {934767, 11698 - 2, 1}, {875723, 1039987, -1},
                          {898999, 1043896, -1}, {404505, 1048018, -1}}},
    [CLASS_A] = {23, 19, {{2112377, 104 - 1, 1}, {662041, 17523 - 1, 1}, {5336171, 123928 - 1, 1},
                          {3642833, 8288932 + 1, -1}, {4250760, 8388264 + 1, -1}}},
    [CLASS_B] = {25, 21, {{41869, 33422937, -1}, {812306, 10244, 1}, {5102857, 59149, 1},
                          {18232239, 33135281, -1}, {26860214, 99, 1}}},
    [CLASS_C] = {27, 23, {{44172927, 61147, 1}, {72999161, 882988, 1}, {74326391, 266290, 1},
                          {129606274, 133997595, -1}, {21736814, 133525895, -1}}},
};
// clang-format on

VECTORISED static void generate_keys(uint32_t *keys, int key_bits, Range batches) {
  RandomStream stream = random_stream(NAS_SEED, batches.first * BATCH_KEYS * DRAWS_PER_KEY);
  double scale = (1 << key_bits) / DRAWS_PER_KEY, numbers[BATCH_KEYS * DRAWS_PER_KEY];
  for (long batch = batches.first; batch < batches.end; batch++) {
    random_fill(&stream, numbers, BATCH_KEYS * DRAWS_PER_KEY);
    for (int i = 0; i < BATCH_KEYS; i++) {
      const double *draws = numbers + DRAWS_PER_KEY * i;
      keys[batch * BATCH_KEYS + i] = (int)(scale * (draws[0] + draws[1] + draws[2] + draws[3]));
    }
  }
}

static void run_round(Ranking *ranking, const Problem *problem, int round) {
  ranking->keys[round] = round;
  ranking->keys[round + ROUNDS] = (1 << problem->key_bits) - round;
  rank_keys(ranking);
  for (const Probe *probe = problem->probes; probe < problem->probes + PROBES; probe++) {
    int rank = ranking->ranks[ranking->keys[probe->position]], official = probe->base + probe->slope * round;
    nas_require(rank == official, "in round %d key %d has rank %d, but the official value is %d", round,
                probe->position, rank, official);
  }
}

// Placing the keys by their ranks sorts them exactly if each value's keys end where the next value's begin.
// Checking that needs no second array of keys.
static void verify_order(const Ranking *ranking, long values) {
  uint32_t *counts = nas_allocate(values, sizeof *counts), next_place = 0;
  for (long i = 0; i < ranking->key_count; i++) counts[ranking->keys[i]]++;
  for (long value = 0; value < values; value++) {
    nas_require(ranking->ranks[value] == next_place, "the ranks do not sort the keys at value %ld", value);
    next_place += counts[value];
  }
}

int main(int argc, char **argv) {
  const Problem *problem = &problems[nas_start(argc, argv)];
  Ranking ranking = ranking_create(1L << problem->log2_keys, problem->key_bits);
#pragma omp parallel
  generate_keys(ranking.keys, problem->key_bits, nas_share(ranking.key_count / BATCH_KEYS));
  run_round(&ranking, problem, 1);  // Warm-up.

  double start = seconds_now();
  for (int round = 1; round <= ROUNDS; round++) run_round(&ranking, problem, round);
  double seconds = seconds_now() - start;

  verify_order(&ranking, 1L << problem->key_bits);
  return nas_finish(start, seconds, (double)ROUNDS * ranking.key_count);
}
