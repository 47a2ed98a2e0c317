// Wraps a container's command: probe [OPTION...] -- COMMAND...
//
// It obeys single bytes on stdin: '?' prints its placement, 'p' adds the listening ports to that, 'g' runs
// the command, and 's' stops it. When the command ends it prints one measurement, and stays until stdin
// closes so that the pod keeps its CPUs. For a command that never ends, 'm' starts the measurement anew and
// 'f' prints it.
//
//   --repeat      runs the command again and again; 's' lets the current run finish
//   --start       runs it at once, and exits if it fails, as a sidecar would
//   --exec        prints the placement and becomes the command, for an init container
//   --unfiltered  sets no seccomp filter to hold exits
//   --no-cgroup   is for a plain process
//   --disk PATH   adds that folder's file system to the placement
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files.h"
#include "live.h"
#include "records.h"
#include "threads.h"

enum { CONTROL, SIGNALS, EXITS, WATCHED };

typedef struct {
  int listener;
  int exec_errno;
} ChildReport;

static struct pollfd watched[WATCHED] = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}};
static ChildReport *child_report;
static char **command;
static bool repeat, start_at_once, unfiltered;
static pid_t workload;
static Outcome outcome;

static void become_workload(void) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  child_report->listener = unfiltered ? -1 : hold_exits();
  execvp(command[0], command);
  child_report->exec_errno = errno;
  // An exit would be held for the probe, which is itself suspended until we are gone.
  kill(getpid(), SIGKILL);
}

static void start_workload(void) {
  if (watched[EXITS].fd >= 0) close(watched[EXITS].fd);
  *child_report = (ChildReport){-1, 0};
  // Sharing descriptors until the exec hands us the listener that only the child can create.
  workload = syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
  if (workload == 0) become_workload();
  outcome.start_errno = workload < 0 ? errno : child_report->exec_errno;
  outcome.runs++;
  watched[EXITS].fd = child_report->listener;
  if (workload < 0) print_measurement(outcome);
}

static void finish_run(int wait_status) {
  kill(-workload, SIGKILL);
  workload = 0;
  outcome.wait_status = wait_status;
  if (repeat && !outcome.stopped && wait_status == 0) {
    start_workload();
  } else if (start_at_once && wait_status != 0) {
    if (outcome.start_errno) fprintf(stderr, "%s: %s\n", command[0], strerror(outcome.start_errno));
    exit(WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status));
  } else {
    print_measurement(outcome);
  }
}

static void reap_children(void) {
  for (;;) {
    siginfo_t child = {0};
    // Look before reaping: a process killed by a signal was not held, but its zombie still has counters.
    if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == 0) return;
    if (child.si_code != CLD_EXITED || child_report->listener < 0) count_process(child.si_pid);
    int wait_status;
    if (waitpid(child.si_pid, &wait_status, 0) == workload) finish_run(wait_status);
  }
}

// Outside a container, nothing else would end what the workload left in the background. Orphans become ours.
static void end_descendants(void) {
  do {
    DIR *processes = opendir("/proc");
    if (!processes) return;
    for (struct dirent *entry; (entry = readdir(processes));) {
      pid_t process = atoi(entry->d_name);
      if (process > 0 && number_after(read_text("/proc/%d/status", process), "PPid") == getpid())
        kill(process, SIGKILL);
    }
    closedir(processes);
  } while (wait(NULL) > 0);
}

static void handle_signal(void) {
  struct signalfd_siginfo received;
  if (read(watched[SIGNALS].fd, &received, sizeof received) <= 0) return;
  if (received.ssi_signo == SIGCHLD) {
    reap_children();
  } else if (workload > 0) {
    repeat = false;
    kill(-workload, received.ssi_signo);
  } else {
    exit(0);
  }
}

static void handle_control(void) {
  char request;
  if (read(watched[CONTROL].fd, &request, 1) <= 0) {
    if (workload > 0) kill(-workload, SIGKILL);
    exit(0);
  }
  if (request == '?' || request == 'p') print_placement(workload > 0, request == 'p');
  if (request == 'm') {
    mark_live_threads();
    begin_measurement();
  }
  if (request == 'f' && workload > 0) print_measurement((Outcome){.runs = 1, .stopped = true, .live = true});
  if (request == 'g' && outcome.runs == 0) {
    begin_measurement();
    start_workload();
  }
  if (request == 's' && workload > 0) {
    outcome.stopped = true;
    if (!repeat) kill(-workload, SIGTERM);
  }
}

static void set_up_descriptors(void) {
  // The workload must not eat our requests, and one output stream keeps its lines ahead of our record.
  watched[CONTROL].fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);

  sigset_t handled;
  sigemptyset(&handled);
  int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
    sigaddset(&handled, numbers[index]);
  sigprocmask(SIG_BLOCK, &handled, NULL);
  watched[SIGNALS].fd = signalfd(-1, &handled, SFD_CLOEXEC);
}

int main(int argc, char **argv) {
  bool own_cgroup = true, becomes_command = false;
  const char *disk = NULL;
  int index = 1;
  for (; index < argc && strcmp(argv[index], "--") != 0; index++) {
    if (strcmp(argv[index], "--repeat") == 0) repeat = true;
    if (strcmp(argv[index], "--no-cgroup") == 0) own_cgroup = false;
    if (strcmp(argv[index], "--start") == 0) start_at_once = true;
    if (strcmp(argv[index], "--exec") == 0) becomes_command = true;
    if (strcmp(argv[index], "--unfiltered") == 0) unfiltered = true;
    if (strcmp(argv[index], "--disk") == 0 && index + 1 < argc) disk = argv[++index];
  }
  if (index + 1 >= argc) {
    fputs("usage: probe [OPTION...] -- COMMAND...\n", stderr);
    return 2;
  }
  command = argv + index + 1;
  begin_records(own_cgroup, disk);
  if (becomes_command) {
    print_placement(false, false);
    execvp(command[0], command);
    perror(command[0]);
    return 127;
  }
  child_report = mmap(NULL, sizeof *child_report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  set_up_descriptors();
  if (getpid() != 1) atexit(end_descendants);
  if (start_at_once) {
    begin_measurement();
    start_workload();
  }

  for (;;) {
    if (poll(watched, WATCHED, -1) < 0) continue;
    if (watched[EXITS].revents & POLLIN) {
      count_held_exit(watched[EXITS].fd);
    } else if (watched[EXITS].revents) {
      close(watched[EXITS].fd);
      watched[EXITS].fd = -1;
    }
    if (watched[SIGNALS].revents) handle_signal();
    if (watched[CONTROL].revents) handle_control();
  }
}
