// The work of one request: following links through a table, as a look-up in an index does. The table is 256
// KiB, so a request runs slower on a CPU whose cache has lost it.
#pragma once

#include <stdint.h>

void walk_prepare(void);

// Follows `hops` links from `start`, and returns where they end.
uint32_t walk(uint32_t start, long hops);

// The same answer by arithmetic, without the table.
uint32_t walk_end(uint32_t start, long hops);
