// Rows in the shape of the UCI Adult data set, generated or read from its files.
#pragma once

#include <stdint.h>

enum { CATEGORIES = 8, NUMBERS = 6 };

typedef struct {
  uint8_t categories[CATEGORIES];  // Hashes of the values' names.
  float numbers[NUMBERS];          // Scaled to mean 0 and variance 1.
  float label;                     // 0 or 1.
} Example;

typedef struct {
  Example *rows;
  int count;
} Examples;

Examples synthetic_examples(void);

// Reads adult.data and adult.test, or ends the program with the cause.
void read_adult(const char *folder, Examples *training, Examples *test);
