#include "options.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_ARGUMENTS = 2 };

static int argument_count;
static char **arguments;

static int position_in(const char *const list[], const char *text) {
  for (int i = 0; list[i]; i++) {
    if (strcmp(list[i], text) == 0) return i;
  }
  return -1;
}

static _Noreturn void refuse_with_list(const char *prefix, const char *const list[]) {
  for (int i = 0; list[i]; i++) fprintf(stderr, "%s%s%s", i ? ", " : " Use one of: ", prefix, list[i]);
  options_refuse(".");
}

void options_refuse(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(EXIT_BAD_ARGUMENTS);
}

void options_parse(int argc, char **argv, const char *const names[]) {
  argument_count = argc;
  arguments = argv;
  for (int i = 1; i < argc; i += 2) {
    if (strncmp(argv[i], "--", 2) != 0 || position_in(names, argv[i] + 2) < 0) {
      fprintf(stderr, "Unknown option '%s'.", argv[i]);
      refuse_with_list("--", names);
    }
    if (i + 1 == argc) options_refuse("%s has no value. Write %s VALUE.", argv[i], argv[i]);
  }
}

const char *option_text(const char *name, const char *fallback) {
  const char *text = fallback;
  for (int i = 1; i < argument_count; i += 2) {
    if (strcmp(arguments[i] + 2, name) == 0) text = arguments[i + 1];
  }
  return text;
}

long option_integer(const char *name, long fallback, long minimum, long maximum) {
  const char *text = option_text(name, NULL);
  if (!text) return fallback;
  char *end;
  errno = 0;
  long value = strtol(text, &end, 10);
  if (errno || end == text || *end || value < minimum || value > maximum) {
    options_refuse("--%s cannot be '%s'. Use a whole number from %ld to %ld.", name, text, minimum, maximum);
  }
  return value;
}

double option_number(const char *name, double fallback, double minimum, double maximum) {
  const char *text = option_text(name, NULL);
  if (!text) return fallback;
  char *end;
  double value = strtod(text, &end);
  if (end == text || *end || !(value >= minimum && value <= maximum)) {
    options_refuse("--%s cannot be '%s'. Use a number from %g to %g.", name, text, minimum, maximum);
  }
  return value;
}

int option_choice(const char *name, const char *fallback, const char *const choices[]) {
  const char *text = option_text(name, fallback);
  int position = position_in(choices, text);
  if (position < 0) {
    fprintf(stderr, "--%s cannot be '%s'.", name, text);
    refuse_with_list("", choices);
  }
  return position;
}
