// Cooley-Tukey decimation in time, in radix 4.
#include "fft.h"

#include <math.h>

#include "../common/vector.h"

void fft_plan(FftPlan *plan, int length, Direction direction) {
  plan->length = length;
  plan->direction = direction;
  for (int i = 0; i < length; i++) {
    plan->slots[i] = i == 0 ? 0 : plan->slots[i / 2] / 2 + i % 2 * (length / 2);
    double angle = direction * 2 * M_PI * i / length;
    plan->roots[i] = (Complex){cos(angle), sin(angle)};
  }
}

VECTOR_INLINE Complex load(const Cell *cell, int lane) { return (Complex){cell->re[lane], cell->im[lane]}; }

VECTOR_INLINE void store(Cell *cell, int lane, Complex value) {
  cell->re[lane] = value.re;
  cell->im[lane] = value.im;
}

VECTOR_INLINE Complex plus(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }

VECTOR_INLINE Complex minus(Complex a, Complex b) { return (Complex){a.re - b.re, a.im - b.im}; }

VECTOR_INLINE Complex times(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Joins four transforms at one frequency. `roots` holds the factors of the last three, or is NULL for ones.
VECTOR_INLINE void butterfly(Cell *restrict first, Cell *restrict second, Cell *restrict third,
                             Cell *restrict fourth, const Complex *roots, Direction direction) {
  for (int lane = 0; lane < LANES; lane++) {
    Complex a = load(first, lane), b = load(second, lane), c = load(third, lane), d = load(fourth, lane);
    if (roots) {
      b = times(b, roots[0]);
      c = times(c, roots[1]);
      d = times(d, roots[2]);
    }
    Complex gap = direction == FORWARD ? minus(c, d) : minus(d, c), turned = {-gap.im, gap.re};
    store(first, lane, plus(plus(a, b), plus(c, d)));
    store(second, lane, plus(minus(a, b), turned));
    store(third, lane, minus(plus(a, b), plus(c, d)));
    store(fourth, lane, minus(minus(a, b), turned));
  }
}

// Joins transforms of length `part` in fours.
VECTOR_INLINE void radix_4_pass(const FftPlan *plan, Cell *line, long part, Direction direction) {
  long root_step = plan->length / (4 * part);
  for (Cell *block = line; block < line + plan->length; block += 4 * part) {
    butterfly(block, block + part, block + 2 * part, block + 3 * part, NULL, direction);
    for (long k = 1; k < part; k++) {
      // Bit reversal has swapped the second and third transforms, hence the order.
      Complex roots[] = {plan->roots[2 * k * root_step], plan->roots[k * root_step],
                         plan->roots[3 * k * root_step]};
      Cell *cell = block + k;
      butterfly(cell, cell + part, cell + 2 * part, cell + 3 * part, roots, direction);
    }
  }
}

VECTOR_INLINE void radix_2_pass(Cell *line, int length) {
  for (Cell *pair = line; pair < line + length; pair += 2) {
    for (int lane = 0; lane < LANES; lane++) {
      Complex a = load(pair, lane), b = load(pair + 1, lane);
      store(pair, lane, plus(a, b));
      store(pair + 1, lane, minus(a, b));
    }
  }
}

VECTORISED void fft_run(const FftPlan *plan, Cell *line) {
  int part = __builtin_ctz(plan->length) % 2 ? 2 : 1;
  if (part == 2) radix_2_pass(line, plan->length);
  for (; part < plan->length; part *= 4) {
    // A constant direction gives each its own code, with no test in the loop.
    if (plan->direction == FORWARD) {
      radix_4_pass(plan, line, part, FORWARD);
    } else {
      radix_4_pass(plan, line, part, INVERSE);
    }
  }
}
