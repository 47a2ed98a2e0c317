// A workload that lasts until it gets SIGUSR1, so that a test decides when each trial ends.
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

int main(void) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGUSR1);
  sigprocmask(SIG_BLOCK, &awaited, NULL);
  prctl(PR_SET_NAME, "at-the-gate");
  int received;
  sigwait(&awaited, &received);
  puts("{\"verified\":true}");
  return 0;
}
