// NAS MG: multigrid V-cycles for a Poisson problem on a periodic cube.
#include <math.h>

#include "../common/clock.h"
#include "../common/nas.h"
#include "../common/report.h"
#include "charges.h"
#include "sweep.h"

// Negated, so that adding it to the right-hand side gives the residual.
static const Stencil minus_laplacian = {8. / 3, 0, -1. / 6, -1. / 12};
static const Stencil smoother_a = {-3. / 8, 1. / 32, -1. / 64, 0};
static const Stencil smoother_b = {-3. / 17, 1. / 33, -1. / 61, 0};

typedef struct {
  int side, cycles;
  const Stencil *smoother;
  double official_norm;
} Problem;

static const Problem problems[CLASS_COUNT] = {
    [CLASS_S] = {32, 4, &smoother_a, 0.5307707005734e-4},
    [CLASS_W] = {128, 4, &smoother_a, 0.6467329375339e-5},
    [CLASS_A] = {256, 4, &smoother_a, 0.2433365309069e-5},
    [CLASS_B] = {256, 20, &smoother_b, 0.1800564401355e-5},
    [CLASS_C] = {512, 20, &smoother_b, 0.5706732285740e-6},
};

typedef struct Level {
  Grid solution, residual;
  Grid right_side;              // Below the finest level, the same memory as `residual`.
  const struct Level *coarser;  // NULL on the grid of side 2.
} Level;

static Level *level_create(int side) {
  Level *level = nas_allocate(1, sizeof *level);
  level->solution = grid_create(side);
  level->residual = level->right_side = grid_create(side);
  level->coarser = side > 2 ? level_create(side / 2) : NULL;
  return level;
}

static Operation residual_of(const Level *level) {
  return (Operation){ADD_STENCIL, level->residual, level->solution, level->right_side, minus_laplacian};
}

static void update_residual(const Level *level) { sweep((Operation[]){residual_of(level)}, 1); }

// Improves the solution, given its current residual. Only the finest level needs the new residual.
static void v_cycle(const Level *level, Stencil smoother, bool is_finest) {
  const Level *coarser = level->coarser;
  Operation smooth = {ADD_STENCIL, level->solution, level->residual, level->solution, smoother};
  if (!coarser) {
    sweep(&smooth, 1);
    return;
  }
  sweep(&(Operation){.kind = RESTRICT, .out = coarser->residual, .in = level->residual}, 1);
  grid_clear(coarser->solution);
  v_cycle(coarser, smoother, false);
  Operation prolong = {.kind = ADD_PROLONGED, .out = level->solution, .in = coarser->solution};
  sweep((Operation[]){prolong, residual_of(level), smooth, residual_of(level)}, is_finest ? 4 : 3);
}

// Returns the norm of the last residual.
static double run_cycles(const Level *finest, Stencil smoother, int cycles) {
  for (int cycle = 0; cycle < cycles; cycle++) v_cycle(finest, smoother, true);
  return grid_norm(finest->residual);
}

int main(int argc, char **argv) {
  Problem problem = problems[nas_start(argc, argv)];
  Level *finest = level_create(problem.side);
  finest->right_side = charges_create(problem.side);
  update_residual(finest);
  run_cycles(finest, *problem.smoother, 1);  // Warm-up.
  grid_clear(finest->solution);

  double start = seconds_now();
  update_residual(finest);
  double first_norm = grid_norm(finest->residual);
  double last_norm = run_cycles(finest, *problem.smoother, problem.cycles);
  double seconds = seconds_now() - start;

  report_number("residual_ratio", last_norm / first_norm);
  nas_require_close("the residual norm", last_norm, problem.official_norm, 1e-8);
  return nas_finish(start, seconds, 58 * problem.cycles * pow(problem.side, 3));
}
