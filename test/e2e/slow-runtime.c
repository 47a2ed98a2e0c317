// Stands in front of runc: it waits before each `create` and `update`, and burns CPU time before each `exec`.
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
  for (int word = 1; word < argc; word++) {
    if (strcmp(argv[word], "create") == 0 || strcmp(argv[word], "update") == 0) usleep(PLANTED_MS * 1000);
    if (strcmp(argv[word], "exec") == 0)
      while (clock() < CLOCKS_PER_SEC / 10) continue;
  }
  execv(RUNC, argv);
  return 127;
}
