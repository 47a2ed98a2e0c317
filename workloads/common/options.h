// `--name value` arguments. Every mistake ends the program with one line on stderr and exit code 2.
#pragma once

// Call first. `names` lists the accepted options, without dashes, and ends with NULL.
void options_parse(int argc, char **argv, const char *const names[]);

const char *option_text(const char *name, const char *fallback);

long option_integer(const char *name, long fallback, long minimum, long maximum);

double option_number(const char *name, double fallback, double minimum, double maximum);

// The position of the value in `choices`, which ends with NULL.
int option_choice(const char *name, const char *fallback, const char *const choices[]);

// For mistakes that only the workload can see, such as an unreadable data folder.
_Noreturn void options_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
