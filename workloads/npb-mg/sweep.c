// An operation at plane k needs the one before it at planes k - 1 to k + 1. So within a thread's slab each
// operation can trail the last by one plane, and find its input still in cache. That leaves out `stage`
// planes at both ends of the slab, which need a neighbour's results and are done after a barrier.
#include "sweep.h"

#include "../common/nas.h"

static bool is_inner(Range slab, int stage, long k) {
  return k >= slab.first + stage && k < slab.end - stage;
}

void sweep(const Operation *operations, int count) {
#pragma omp parallel
  {
    Range slab = nas_share(operations[0].out.side);
    for (long front = slab.first; front < slab.end; front++) {
      for (int stage = 0; stage < count; stage++) {
        if (is_inner(slab, stage, front - stage)) operate_on_plane(&operations[stage], front - stage);
      }
    }
    for (int stage = 1; stage < count; stage++) {
#pragma omp barrier
      for (long k = slab.first; k < slab.end; k++) {
        if (!is_inner(slab, stage, k)) operate_on_plane(&operations[stage], k);
      }
    }
  }
}
