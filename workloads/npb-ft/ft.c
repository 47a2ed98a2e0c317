// NAS FT: solves a diffusion equation with three-dimensional Fourier transforms.
#include <math.h>

#include "../common/clock.h"
#include "../common/nas.h"
#include "field.h"
#include "problems.h"

enum { CHECKSUM_POINTS = 1024 };

static const double diffusivity = 1e-6;

static double point_count(const Field *field) { return (double)field->nx * field->ny * field->nz; }

static Complex checksum(const Field *field) {
  Complex sum = {0, 0};
  for (int s = 1; s <= CHECKSUM_POINTS; s++) {
    Complex value = field_at(field, s % field->nx, 3 * s % field->ny, 5 * s % field->nz);
    sum.re += value.re;
    sum.im += value.im;
  }
  return (Complex){sum.re / point_count(field), sum.im / point_count(field)};
}

static void verify_step(int step, Complex computed, const double official[2]) {
  double error = hypot(computed.re - official[0], computed.im - official[1]);
  nas_require(error <= 1e-12 * hypot(official[0], official[1]),
              "the checksum of step %d is %.13g%+.13gi, but the official value is %.13g%+.13gi", step,
              computed.re, computed.im, official[0], official[1]);
}

static double operation_count(double points, int steps) {
  return points * (14.8157 + 7.19641 * log(points) + (5.23518 + 7.21113 * log(points)) * steps);
}

int main(int argc, char **argv) {
  const Problem *problem = &problems[nas_start(argc, argv)];
  Field *field = field_create(problem->sides);
  field_start(field);  // Warm-up.

  double start = seconds_now();
  field_start(field);
  for (int step = 1; step <= problem->steps; step++) {
    field_evolve(field, 4 * diffusivity * M_PI * M_PI * step);
    verify_step(step, checksum(field), problem->official_checksums[step - 1]);
  }
  double seconds = seconds_now() - start;

  return nas_finish(start, seconds, operation_count(point_count(field), problem->steps));
}
