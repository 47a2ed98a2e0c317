// The three-dimensional field of FT and its spectrum.
//
// A cell holds LANES neighbours along x. A strip is the cells of one plane that share their x, in order of
// y; a pencil is the cells that share x and y, in order of z. The field is stored strip by strip and the
// spectrum pencil by pencil, so each transform reads or writes at least one side in sequence.
#pragma once

#include "fft.h"

typedef struct {
  int nx, ny, nz;
  long strip_stride, plane_stride;  // In cells.
  Cell *values, *spectrum;
  FftPlan forward[3], inverse[3];
} Field;

Field *field_create(const int sides[3]);

// Fills the field with the benchmark's random numbers and computes its spectrum.
void field_start(Field *field);

// Sets the field to the inverse transform of the spectrum, damped by exp(-rate * |frequency|^2).
void field_evolve(Field *field, double rate);

Complex field_at(const Field *field, int x, int y, int z);
