#include "charges.h"

#include "../common/nas-random.h"
#include "../common/nas.h"

enum { CHARGES_PER_SIGN = 10 };

typedef struct {
  double score;
  long point;
} Candidate;

// Keeps the list in ascending order of score. Scores are positive, so a zeroed list is an empty one.
static inline void offer(Candidate best[CHARGES_PER_SIGN], Candidate candidate) {
  if (candidate.score <= best[0].score) return;
  int place = 0;
  for (; place + 1 < CHARGES_PER_SIGN && best[place + 1].score < candidate.score; place++) {
    best[place] = best[place + 1];
  }
  best[place] = candidate;
}

static void set_point(Grid grid, long point, double value) {
  long row = point / grid.side;
  grid_row(grid, row % grid.side, row / grid.side)[point % grid.side] = value;
}

Grid charges_create(int side) {
  Candidate highest[CHARGES_PER_SIGN] = {0}, lowest[CHARGES_PER_SIGN] = {0};
#pragma omp parallel
  {
    Candidate own_highest[CHARGES_PER_SIGN] = {0}, own_lowest[CHARGES_PER_SIGN] = {0};
    Range points = nas_share((long)side * side * side);
    RandomStream stream = random_stream(NAS_SEED, points.first);
    for (long point = points.first; point < points.end; point++) {
      double number = random_next(&stream);
      offer(own_highest, (Candidate){number, point});
      offer(own_lowest, (Candidate){1 - number, point});
    }
#pragma omp critical
    for (int i = 0; i < CHARGES_PER_SIGN; i++) {
      offer(highest, own_highest[i]);
      offer(lowest, own_lowest[i]);
    }
  }
  Grid charges = grid_create(side);
  for (int i = 0; i < CHARGES_PER_SIGN; i++) {
    set_point(charges, highest[i].point, 1);
    set_point(charges, lowest[i].point, -1);
  }
  return charges;
}
