// NAS CG: estimates an eigenvalue of a sparse matrix by inverse iteration with conjugate gradients.
#include <math.h>

#include "../common/clock.h"
#include "../common/nas.h"
#include "../common/report.h"
#include "../common/vector.h"
#include "matrix.h"

enum { GRADIENT_STEPS = 25 };

typedef struct {
  int order, vector_entries, outer_steps;
  double shift, official_zeta;
} Problem;

static const Problem problems[CLASS_COUNT] = {
    [CLASS_S] = {1400, 7, 15, 10, 8.5971775078648},     [CLASS_W] = {7000, 8, 15, 12, 10.362595087124},
    [CLASS_A] = {14000, 11, 15, 20, 17.130235054029},   [CLASS_B] = {75000, 13, 75, 60, 22.712745482631},
    [CLASS_C] = {150000, 15, 75, 110, 28.973605592845},
};

// Solves matrix * z = x.
typedef struct {
  Matrix matrix;
  double *x, *z, *residual, *direction, *product;
} Solver;

typedef struct {
  double zeta, residual_norm;
} Estimate;

VECTORISED static double dot(const double *a, const double *b, Range rows) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (long i = rows.first; i < rows.end; i++) sum += a[i] * b[i];
  return sum;
}

// out = a + scale * b, where out may be a or b.
VECTORISED static void add_scaled(double *out, const double *a, double scale, const double *b, Range rows) {
#pragma omp simd
  for (long i = rows.first; i < rows.end; i++) out[i] = a[i] + scale * b[i];
}

// Takes the squared norm of the residual, and returns the next one.
static double gradient_step(const Solver *solver, double squares) {
  double curvature = 0, next_squares = 0;
#pragma omp parallel
  {
    Range rows = nas_share(solver->matrix.order);
    matrix_multiply(&solver->matrix, solver->direction, solver->product, rows);
    double part = dot(solver->direction, solver->product, rows);
#pragma omp atomic
    curvature += part;
#pragma omp barrier
    add_scaled(solver->z, solver->z, squares / curvature, solver->direction, rows);
    add_scaled(solver->residual, solver->residual, -squares / curvature, solver->product, rows);
    part = dot(solver->residual, solver->residual, rows);
#pragma omp atomic
    next_squares += part;
#pragma omp barrier
    add_scaled(solver->direction, solver->residual, next_squares / squares, solver->direction, rows);
  }
  return next_squares;
}

static void solve(const Solver *solver) {
  double squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares)
  for (int i = 0; i < solver->matrix.order; i++) {
    solver->z[i] = 0;
    solver->residual[i] = solver->direction[i] = solver->x[i];
    squares += solver->x[i] * solver->x[i];
  }
  for (int step = 0; step < GRADIENT_STEPS; step++) squares = gradient_step(solver, squares);
}

static Estimate outer_step(const Solver *solver, double shift) {
  solve(solver);
  double residual_squares = 0, x_dot_z = 0, z_squares = 0;
#pragma omp parallel reduction(+ : residual_squares, x_dot_z, z_squares)
  {
    Range rows = nas_share(solver->matrix.order);
    matrix_multiply(&solver->matrix, solver->z, solver->product, rows);
    add_scaled(solver->residual, solver->x, -1, solver->product, rows);
    residual_squares += dot(solver->residual, solver->residual, rows);
    x_dot_z += dot(solver->x, solver->z, rows);
    z_squares += dot(solver->z, solver->z, rows);
  }
  double scale = 1 / sqrt(z_squares);
#pragma omp parallel for schedule(static)
  for (int i = 0; i < solver->matrix.order; i++) solver->x[i] = scale * solver->z[i];
  return (Estimate){shift + 1 / x_dot_z, sqrt(residual_squares)};
}

static Estimate iterate(const Solver *solver, double shift, int outer_steps) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < solver->matrix.order; i++) solver->x[i] = 1;
  Estimate estimate = {0};
  for (int step = 0; step < outer_steps; step++) estimate = outer_step(solver, shift);
  return estimate;
}

static double operation_count(Problem problem) {
  double row_elements = problem.vector_entries * (problem.vector_entries + 1);
  return 2.0 * problem.outer_steps * problem.order * (6 + row_elements + GRADIENT_STEPS * (5 + row_elements));
}

int main(int argc, char **argv) {
  Problem problem = problems[nas_start(argc, argv)];
  Solver solver = {
      .matrix = matrix_generate(problem.order, problem.vector_entries, problem.shift),
      .x = nas_allocate(problem.order, sizeof(double)),
      .z = nas_allocate(problem.order, sizeof(double)),
      .residual = nas_allocate(problem.order, sizeof(double)),
      .direction = nas_allocate(problem.order, sizeof(double)),
      .product = nas_allocate(problem.order, sizeof(double)),
  };
  iterate(&solver, problem.shift, 1);  // Warm-up.

  double start = seconds_now();
  Estimate estimate = iterate(&solver, problem.shift, problem.outer_steps);
  double seconds = seconds_now() - start;

  report_number("residual_norm", estimate.residual_norm);
  nas_require_close("zeta", estimate.zeta, problem.official_zeta, 1e-10);
  return nas_finish(start, seconds, operation_count(problem));
}
