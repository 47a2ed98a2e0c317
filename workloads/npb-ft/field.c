#include "field.h"

#include <math.h>

#include "../common/nas-random.h"
#include "../common/nas.h"
#include "../common/vector.h"

// Pencils taken together: neighbours in y, so that each visit to a plane covers several cache lines.
enum { BUNDLE = 4 };

typedef struct {
  double x[MAX_LENGTH], y[MAX_LENGTH], z[MAX_LENGTH];
} Damping;

Field *field_create(const int sides[3]) {
  Field *field = nas_allocate(1, sizeof *field);
  field->nx = sides[0];
  field->ny = sides[1];
  field->nz = sides[2];
  // Padded: strides that are powers of two would compete for the same cache sets.
  field->strip_stride = field->ny + LANES;
  field->plane_stride = field->nx / LANES * field->strip_stride + BUNDLE;
  field->values = nas_allocate(field->nz * field->plane_stride, sizeof(Cell));
  field->spectrum = nas_allocate((long)field->nx / LANES * field->ny * field->nz, sizeof(Cell));
  for (int axis = 0; axis < 3; axis++) {
    fft_plan(&field->forward[axis], sides[axis], FORWARD);
    fft_plan(&field->inverse[axis], sides[axis], INVERSE);
  }
  return field;
}

VECTOR_INLINE Cell *cell_at(const Field *field, int x, int y, int z) {
  return field->values + z * field->plane_stride + x / LANES * field->strip_stride + y;
}

VECTOR_INLINE Cell *pencil_at(const Field *field, int x, int y) {
  return field->spectrum + ((long)x / LANES * field->ny + y) * field->nz;
}

Complex field_at(const Field *field, int x, int y, int z) {
  const Cell *cell = cell_at(field, x, y, z);
  return (Complex){cell->re[x % LANES], cell->im[x % LANES]};
}

VECTORISED static void randomise_plane(const Field *field, int z) {
  RandomStream stream = random_stream(NAS_SEED, 2L * field->nx * field->ny * z);
  double numbers[2 * MAX_LENGTH];
  for (int y = 0; y < field->ny; y++) {
    random_fill(&stream, numbers, 2 * field->nx);
    for (long x = 0; x < field->nx; x += LANES) {
      Cell *cell = cell_at(field, x, y, z);
      for (int lane = 0; lane < LANES; lane++) {
        cell->re[lane] = numbers[2 * (x + lane)];
        cell->im[lane] = numbers[2 * (x + lane) + 1];
      }
    }
  }
}

// Swaps cell and lane in a square of LANES cells.
VECTOR_INLINE void transpose(Cell *restrict to, const Cell *restrict from) {
  for (int i = 0; i < LANES; i++) {
    for (int lane = 0; lane < LANES; lane++) {
      to[i].re[lane] = from[lane].re[i];
      to[i].im[lane] = from[lane].im[i];
    }
  }
}

// Transforms along y and then x, while the plane is in cache.
VECTORISED static void transform_plane(const Field *field, const FftPlan plans[3], int z) {
  Cell line[MAX_LENGTH], square[LANES];
  for (int x = 0; x < field->nx; x += LANES) {
    Cell *strip = cell_at(field, x, 0, z);
    for (int y = 0; y < field->ny; y++) line[plans[1].slots[y]] = strip[y];
    fft_run(&plans[1], line);
    memcpy(strip, line, field->ny * sizeof(Cell));
  }
  for (int y = 0; y < field->ny; y += LANES) {
    for (int x = 0; x < field->nx; x += LANES) {
      transpose(square, cell_at(field, x, y, z));
      for (int i = 0; i < LANES; i++) line[plans[0].slots[x + i]] = square[i];
    }
    fft_run(&plans[0], line);
    for (int x = 0; x < field->nx; x += LANES) transpose(cell_at(field, x, y, z), line + x);
  }
}

VECTORISED static void forward_bundle(const Field *field, int x, int y) {
  const FftPlan *plan = &field->forward[2];
  for (int z = 0; z < field->nz; z++) {
    for (int i = 0; i < BUNDLE; i++)
      pencil_at(field, x, y + i)[plan->slots[z]] = *cell_at(field, x, y + i, z);
  }
  for (int i = 0; i < BUNDLE; i++) fft_run(plan, pencil_at(field, x, y + i));
}

VECTORISED static void inverse_bundle(const Field *field, const Damping *restrict damping, int x, int y) {
  const FftPlan *plan = &field->inverse[2];
  Cell lines[BUNDLE][MAX_LENGTH];
  for (int i = 0; i < BUNDLE; i++) {
    const Cell *pencil = pencil_at(field, x, y + i);
    for (int z = 0; z < field->nz; z++) {
      Cell *cell = &lines[i][plan->slots[z]];
#pragma omp simd
      for (long lane = 0; lane < LANES; lane++) {
        double factor = damping->x[x + lane] * (damping->y[y + i] * damping->z[z]);
        cell->re[lane] = factor * pencil[z].re[lane];
        cell->im[lane] = factor * pencil[z].im[lane];
      }
    }
    fft_run(plan, lines[i]);
  }
  for (int z = 0; z < field->nz; z++) {
    for (int i = 0; i < BUNDLE; i++) *cell_at(field, x, y + i, z) = lines[i][z];
  }
}

void field_start(Field *field) {
#pragma omp parallel for schedule(static)
  for (int z = 0; z < field->nz; z++) {
    randomise_plane(field, z);
    transform_plane(field, field->forward, z);
  }
#pragma omp parallel for collapse(2) schedule(static)
  for (int x = 0; x < field->nx; x += LANES) {
    for (int y = 0; y < field->ny; y += BUNDLE) forward_bundle(field, x, y);
  }
}

// The exponent is a sum over the axes, so a short table for each replaces one the size of the field.
static void fill_damping(double *factors, int length, double rate) {
  for (int k = 0; k < length; k++) {
    int frequency = k < length / 2 ? k : k - length;
    factors[k] = exp(-rate * frequency * frequency);
  }
}

void field_evolve(Field *field, double rate) {
  Damping damping;
  fill_damping(damping.x, field->nx, rate);
  fill_damping(damping.y, field->ny, rate);
  fill_damping(damping.z, field->nz, rate);
#pragma omp parallel for collapse(2) schedule(static)
  for (int x = 0; x < field->nx; x += LANES) {
    for (int y = 0; y < field->ny; y += BUNDLE) inverse_bundle(field, &damping, x, y);
  }
#pragma omp parallel for schedule(static)
  for (int z = 0; z < field->nz; z++) transform_plane(field, field->inverse, z);
}
