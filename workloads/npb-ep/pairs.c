#include "pairs.h"

#include <math.h>

#include "../common/nas-random.h"
#include "../common/vector.h"

enum { EP_SEED = 271828183 };

typedef union {
  double value;
  uint64_t bits;
} Binary64;

// The C library's log is a call per number, which would keep the loop scalar. This one is for positive
// normal numbers only: with x = m 2^e and m within a factor sqrt(2) of 1,
// ln x = e ln 2 + 2 atanh(s), where s = (m - 1) / (m + 1). The series' first omitted term is below 1e-15.
VECTOR_INLINE double logarithm(double x) {
  Binary64 input = {x}, one = {1}, lowest_mantissa = {M_SQRT1_2}, exponent = {0x1p52};
  uint64_t biased_exponent = (input.bits + one.bits - lowest_mantissa.bits) >> 52;
  Binary64 mantissa = {.bits = input.bits - (biased_exponent << 52) + one.bits};
  exponent.bits |= biased_exponent;  // Now worth 2^52 + e + 1023.
  double s = (mantissa.value - 1) / (mantissa.value + 1);
  double series = 0;
#pragma GCC unroll 9
  for (int power = 17; power > 0; power -= 2) series = series * (s * s) + 2.0 / power;
  return (exponent.value - (0x1p52 + 1023)) * M_LN2 + s * series;
}

// Writes each pair's annulus, or ANNULI for a discarded pair. Three short loops, since the processor
// overlaps their iterations better than those of one long chain of dependent steps.
VECTOR_INLINE void transform_batch(Tally *tally, const double *uniform, int *annuli) {
  double p[BATCH_PAIRS], q[BATCH_PAIRS], t[BATCH_PAIRS], logs[BATCH_PAIRS];
  for (int i = 0; i < BATCH_PAIRS; i++) {
    p[i] = 2 * uniform[2 * i] - 1;
    q[i] = 2 * uniform[2 * i + 1] - 1;
    t[i] = p[i] * p[i] + q[i] * q[i];
  }
  for (int i = 0; i < BATCH_PAIRS; i++) logs[i] = logarithm(t[i]);
  double sum_x = 0, sum_y = 0, sum_abs_x = 0, sum_abs_y = 0;
#pragma omp simd reduction(+ : sum_x, sum_y, sum_abs_x, sum_abs_y)
  for (int i = 0; i < BATCH_PAIRS; i++) {
    double squared_scale = -2 * logs[i] / t[i];
    double scale = sqrt(t[i] <= 1 ? squared_scale : 0);
    double x = p[i] * scale, y = q[i] * scale;
    sum_x += x;
    sum_y += y;
    sum_abs_x += fabs(x);
    sum_abs_y += fabs(y);
    double larger = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    annuli[i] = (int)(t[i] <= 1 ? larger : ANNULI);
  }
  tally->sum_x += sum_x;
  tally->sum_y += sum_y;
  tally->sum_abs_x += sum_abs_x;
  tally->sum_abs_y += sum_abs_y;
}

// A vector pass per annulus beats one scalar pass, whose increments wait for each other.
VECTOR_INLINE void count_annuli(Tally *tally, const int *annuli) {
  int16_t narrow[BATCH_PAIRS];
  for (int i = 0; i < BATCH_PAIRS; i++) narrow[i] = (int16_t)annuli[i];
  for (int16_t annulus = 0; annulus < ANNULI; annulus++) {
    uint16_t count = 0;
    for (int i = 0; i < BATCH_PAIRS; i++) count += narrow[i] == annulus;
    tally->counts[annulus] += count;
  }
}

VECTORISED void tally_batches(Tally *tally, long first_batch, long batches) {
  RandomStream stream = random_stream(EP_SEED, 2 * BATCH_PAIRS * first_batch);
  for (long batch = 0; batch < batches; batch++) {
    double uniform[2 * BATCH_PAIRS];
    int annuli[BATCH_PAIRS];
    random_fill(&stream, uniform, 2 * BATCH_PAIRS);
    transform_batch(tally, uniform, annuli);
    count_annuli(tally, annuli);
  }
}
