#pragma once

_Noreturn void fail(const char *what);
_Noreturn void answer_probes(int port);
_Noreturn void print_limits(void);
