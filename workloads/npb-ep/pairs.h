// Turns uniform random pairs into Gaussian ones by the polar method, and tallies them.
#pragma once

// A batch is small enough for its work arrays to stay in the first-level cache.
enum { BATCH_PAIRS = 512, ANNULI = 10 };

typedef struct {
  double sum_x, sum_y, sum_abs_x, sum_abs_y;
  long counts[ANNULI];  // Accepted pairs, by the whole part of max(|X|, |Y|).
} Tally;

// Adds the pairs of batches first_batch to first_batch + batches - 1.
void tally_batches(Tally *tally, long first_batch, long batches);
