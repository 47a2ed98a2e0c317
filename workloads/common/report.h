// The one JSON line that a workload prints. Fields are held back until report_finish.
#pragma once

#include <stdbool.h>

// A value that is not finite is left out: JSON cannot hold it, and missing is not zero.
void report_number(const char *name, double value);

void report_text(const char *name, const char *text);

// time_s, and the ends of the timed part, by which nodebench takes out any time that the node was frozen.
void report_timed_part(double start, double seconds);

// Prints the line, with `reason` only if the answer was wrong, and returns the exit code.
int report_finish(bool verified, const char *reason);
