#include "report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *fields_text;
static size_t fields_length;

static FILE *fields(void) {
  static FILE *stream;
  if (!stream) stream = open_memstream(&fields_text, &fields_length);
  if (!stream) {
    perror("Cannot hold the report");
    exit(1);
  }
  return stream;
}

void report_number(const char *name, double value) {
  if (isfinite(value)) fprintf(fields(), ",\"%s\":%.15g", name, value);
}

void report_text(const char *name, const char *text) {
  fprintf(fields(), ",\"%s\":\"", name);
  for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
    bool needs_escape = *next < ' ' || *next == '"' || *next == '\\';
    fprintf(fields(), needs_escape ? "\\u%04x" : "%c", *next);
  }
  fputc('"', fields());
}

void report_timed_part(double start, double seconds) {
  report_number("time_s", seconds);
  report_number("timed_from_s", start);
  report_number("timed_until_s", start + seconds);
}

int report_finish(bool verified, const char *reason) {
  if (!verified) report_text("reason", reason);
  fflush(fields());
  printf("{\"verified\":%s%s}\n", verified ? "true" : "false", fields_text);
  return verified ? 0 : 1;
}
