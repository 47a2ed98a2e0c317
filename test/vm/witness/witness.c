// witness MEBIBYTES: touches that much memory, then spins until it has used one second of CPU time.
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  size_t bytes = (size_t)atoi(argv[1]) << 20;
  volatile char *memory = malloc(bytes);
  for (size_t offset = 0; offset < bytes; offset += 4096) memory[offset] = 1;
  int node;
  if (syscall(SYS_get_mempolicy, &node, NULL, 0, memory + bytes - 4096, MPOL_F_NODE | MPOL_F_ADDR)) return 1;
  while (clock() < CLOCKS_PER_SEC) continue;
  printf("{\"numa_node\":%d}\n", node);
  return 0;
}
