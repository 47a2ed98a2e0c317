#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/options.h"
#include "../common/training.h"
#include "examples.h"

enum { MOST_ROWS = 100000, LONGEST_LINE = 1024 };

// The columns of a row: n is a number, c a category and l the label.
static const char COLUMNS[] = "ncncncccccnnncl";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

// FNV-1a, folded to a byte.
static uint8_t hash_name(const char *name) {
  uint32_t hash = 2166136261u;
  for (; *name; name++) hash = (hash ^ (uint8_t)*name) * 16777619u;
  return hash ^ hash >> 8 ^ hash >> 16 ^ hash >> 24;
}

// Also drops a spreadsheet's quotes, and the full stop that ends the labels of adult.test.
static char *trimmed(char *text) {
  text += strspn(text, " \t\"");
  size_t length = strlen(text);
  while (length > 0 && strchr(" \t\r\n\".", text[length - 1])) length--;
  text[length] = '\0';
  return text;
}

// Returns what is wrong with the line, or NULL.
static const char *parse_row(char *line, Example *example) {
  int categories = 0, numbers = 0;
  for (const char *column = COLUMNS; *column; column++) {
    if (!line) return "has fewer than 15 comma-separated fields";
    char *field = trimmed(strsep(&line, ",")), *end;
    if (*column == 'c') {
      example->categories[categories++] = hash_name(field);
    } else if (*column == 'n') {
      const float number = strtof(field, &end);
      if (end == field || *end || !isfinite(number)) return "lacks a number in a numeric column";
      example->numbers[numbers++] = number;
    } else {
      example->label = strcmp(field, ">50K") == 0;
      if (!example->label && strcmp(field, "<=50K") != 0) return "has a label other than <=50K or >50K";
    }
  }
  return line ? "has more than 15 fields" : NULL;
}

static Examples read_file(const char *folder, const char *name) {
  char path[PATH_MAX], buffer[LONGEST_LINE];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file) {
    options_refuse("Cannot read %s: %s. The data folder must hold adult.data and adult.test.", path,
                   strerror(errno));
  }
  Examples examples = {allocate_resident(MOST_ROWS * sizeof(Example)), 0};
  for (int number = 1; fgets(buffer, sizeof buffer, file); number++) {
    const size_t mark = strlen(BYTE_ORDER_MARK);
    char *line = trimmed(buffer + (strncmp(buffer, BYTE_ORDER_MARK, mark) == 0 ? mark : 0));
    if (*line == '\0' || *line == '|') continue;
    const char *problem = examples.count == MOST_ROWS ? "is past the limit of 100000 rows"
                                                      : parse_row(line, &examples.rows[examples.count++]);
    if (problem)
      options_refuse("Line %d of %s %s. Use the UCI Adult file as published.", number, path, problem);
  }
  fclose(file);
  if (examples.count == 0) options_refuse("%s has no rows. Use the UCI Adult file as published.", path);
  return examples;
}

static void rescale(Examples *examples, int column, double mean, double deviation) {
  for (int row = 0; row < examples->count; row++) {
    float *number = &examples->rows[row].numbers[column];
    *number = deviation > 0 ? (*number - mean) / deviation : 0;
  }
}

void read_adult(const char *folder, Examples *training, Examples *test) {
  *training = read_file(folder, "adult.data");
  *test = read_file(folder, "adult.test");
  // The scale comes from the training rows alone, so nothing of the test set leaks into the model.
  for (int column = 0; column < NUMBERS; column++) {
    double sum = 0, squares = 0;
    for (int row = 0; row < training->count; row++) {
      const double number = training->rows[row].numbers[column];
      sum += number;
      squares += number * number;
    }
    const double mean = sum / training->count, deviation = sqrt(squares / training->count - mean * mean);
    rescale(training, column, mean, deviation);
    rescale(test, column, mean, deviation);
  }
}
