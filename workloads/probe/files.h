// Reading the kernel's small text files. A number that cannot be read is NAN, never zero.
#pragma once

// The file's text in a shared buffer that the next call overwrites; empty when it cannot be read.
const char *read_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

// What follows `key` on the first line that starts with it, past blanks and colons. NULL without one.
const char *text_after(const char *text, const char *key);

double number_after(const char *text, const char *key);
