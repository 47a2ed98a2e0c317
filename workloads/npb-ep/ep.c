// NAS EP: generates Gaussian random pairs. The threads meet only at the end.
#include "../common/clock.h"
#include "../common/nas.h"
#include "pairs.h"

// NPB checked the signed sums up to 3.4.0, and the absolute sums and the count since; this checks all five.
typedef struct {
  int log2_pairs;
  double sum_x, sum_y, sum_abs_x, sum_abs_y;
  long accepted;
} Problem;

static const Problem problems[CLASS_COUNT] = {
    [CLASS_S] = {24, -3.247834652034740e3, -6.958407078382297e3, 1.051299420395306e7, 1.051517131857535e7,
                 13176389},
    [CLASS_W] = {25, -2.863319731645753e3, -6.320053679109499e3, 2.102505525182392e7, 2.103162209578822e7,
                 26354769},
    [CLASS_A] = {28, -4.295875165629892e3, -1.580732573678431e4, 1.682235632304711e8, 1.682195123368299e8,
                 210832767},
    [CLASS_B] = {30, 4.033815542441498e4, -2.660669192809235e4, 6.728927543423024e8, 6.728951822504275e8,
                 843345606},
    [CLASS_C] = {32, 4.764367927995374e4, -8.084072988043731e4, 2.691444083862931e9, 2.691519118724585e9,
                 3373275903},
};

static void add_tally(Tally *total, const Tally *part) {
  total->sum_x += part->sum_x;
  total->sum_y += part->sum_y;
  total->sum_abs_x += part->sum_abs_x;
  total->sum_abs_y += part->sum_abs_y;
  for (int annulus = 0; annulus < ANNULI; annulus++) total->counts[annulus] += part->counts[annulus];
}

static Tally tally_pairs(long pairs) {
  Tally total = {0};
#pragma omp parallel
  {
    Range batches = nas_share(pairs / BATCH_PAIRS);
    Tally part = {0};
    tally_batches(&part, batches.first, batches.end - batches.first);
#pragma omp critical
    add_tally(&total, &part);
  }
  return total;
}

static void verify(const Tally *tally, const Problem *official) {
  const double tolerance = 1e-8;
  long accepted = 0;
  for (int annulus = 0; annulus < ANNULI; annulus++) accepted += tally->counts[annulus];
  nas_require_close("the number of accepted pairs", accepted, official->accepted, 0);
  nas_require_close("the sum of X", tally->sum_x, official->sum_x, tolerance);
  nas_require_close("the sum of Y", tally->sum_y, official->sum_y, tolerance);
  nas_require_close("the sum of |X|", tally->sum_abs_x, official->sum_abs_x, tolerance);
  nas_require_close("the sum of |Y|", tally->sum_abs_y, official->sum_abs_y, tolerance);
}

int main(int argc, char **argv) {
  const Problem *problem = &problems[nas_start(argc, argv)];
  long pairs = 1L << problem->log2_pairs;

  double start = seconds_now();
  Tally tally = tally_pairs(pairs);
  double seconds = seconds_now() - start;

  verify(&tally, problem);
  return nas_finish(start, seconds, 2.0 * pairs);
}
