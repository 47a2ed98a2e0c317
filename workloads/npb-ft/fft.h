// One-dimensional Fourier transforms, LANES independent ones at a time: each vector lane does the same work.
#pragma once

enum { LANES = 8, MAX_LENGTH = 512 };

// The sign of the exponent. Neither direction is normalised.
typedef enum { FORWARD = 1, INVERSE = -1 } Direction;

// One complex number of each lane.
typedef struct {
  _Alignas(64) double re[LANES];
  double im[LANES];
} Cell;

typedef struct {
  double re, im;
} Complex;

typedef struct {
  int length;
  Direction direction;
  int slots[MAX_LENGTH];  // Where each input goes: its index with the bits reversed.
  Complex roots[MAX_LENGTH];
} FftPlan;

// `length` is a power of two, at least 4.
void fft_plan(FftPlan *plan, int length, Direction direction);

// Transforms in place. Input i must be in line[plan->slots[i]]; the output is in natural order.
void fft_run(const FftPlan *plan, Cell *line);
