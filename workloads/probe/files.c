#include "files.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *read_text(const char *format, ...) {
  static char text[1 << 20];  // Holds the CPU lines of /proc/stat for 8192 CPUs.
  char path[PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);

  size_t length = 0;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    for (ssize_t got; (got = read(file, text + length, sizeof text - 1 - length)) > 0;) length += got;
    close(file);
  }
  text[length] = '\0';
  return text;
}

const char *text_after(const char *text, const char *key) {
  size_t length = strlen(key);
  for (const char *line = text; line; line = strchr(line, '\n')) {
    if (*line == '\n') line++;
    if (strncmp(line, key, length) == 0) return line + length + strspn(line + length, " \t:");
  }
  return NULL;
}

double number_after(const char *text, const char *key) {
  const char *start = text_after(text, key);
  if (!start) return NAN;
  char *end;
  long long number = strtoll(start, &end, 10);
  return end == start ? NAN : number;
}
