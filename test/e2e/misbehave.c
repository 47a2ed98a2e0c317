// A workload that goes wrong in the way that its first argument names.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  const char *how = argv[1];
  printf("started with %s\n", argv[argc - 1]);
  fflush(stdout);
  if (!strcmp(how, "crash")) raise(SIGSEGV);
  if (!strcmp(how, "hang")) pause();
  if (!strcmp(how, "lonely")) sleep(1);
  while (!strcmp(how, "oom")) memset(malloc(1 << 20), 1, 1 << 20);
  while (!strcmp(how, "flood")) printf("%01000d\n", 0);
  if (!strcmp(how, "wrong")) {
    puts("{\"verified\":false,\"reason\":\"the sum is off\",\"time_s\":1}");
    return 1;
  }
  puts(strcmp(how, "silent") ? "{\"verified\":true,\"time_s\":1}" : "{\"verified\":true}");
  return 0;
}
