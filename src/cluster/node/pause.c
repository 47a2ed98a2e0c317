// The sandbox container, which only holds a pod's namespaces open.
#include <signal.h>
#include <stddef.h>

int main(void) {
  sigset_t stop;
  int received;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);
  signal(SIGCHLD, SIG_IGN);  // Reaps orphans, for pods that share a PID namespace.
  return sigwait(&stop, &received);
}
