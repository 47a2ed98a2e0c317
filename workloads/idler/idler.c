// The container of the workloads that measure the kubelet. It sleeps until the kubelet does something to it.
//   idler serve PORT  answers HTTP, gRPC and TCP probes
//   idler limits      prints its cgroup's limits whenever they are written
//   idler ok          succeeds at once, as an exec probe
#include "idler.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(const char *what) {
  perror(what);
  exit(1);
}

// A container's first process ignores every signal that it has no handler for.
static void stop(int signal_number) {
  (void)signal_number;
  _exit(0);
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "ok") == 0) return 0;
  signal(SIGTERM, stop);
  signal(SIGPIPE, SIG_IGN);
  if (argc == 3 && strcmp(argv[1], "serve") == 0) answer_probes(atoi(argv[2]));
  if (argc == 2 && strcmp(argv[1], "limits") == 0) print_limits();
  fputs("usage: idler serve PORT | limits | ok\n", stderr);
  return 2;
}
