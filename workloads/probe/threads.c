#define _GNU_SOURCE
#include "threads.h"

#include <dirent.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "files.h"

static ThreadTotals totals;

// A thread that has just exited is still listed when its process exits.
static bool is_first_sight(pid_t thread) {
  enum { REMEMBERED = 1024 };
  static pid_t recent[REMEMBERED];
  static unsigned next;
  for (int index = 0; index < REMEMBERED; index++)
    if (recent[index] == thread) return false;
  recent[next++ % REMEMBERED] = thread;
  return true;
}

static void count_thread(pid_t thread) {
  long long run_ns, wait_ns;
  if (!is_first_sight(thread)) return;
  if (sscanf(read_text("/proc/%d/schedstat", thread), "%lld %lld", &run_ns, &wait_ns) != 2) return;
  totals.run_s += run_ns / 1e9;
  totals.wait_s += wait_ns / 1e9;
  const char *sched = read_text("/proc/%d/sched", thread);
  bool gone_meanwhile = !*sched && access("/proc/self/sched", F_OK) == 0;
  if (!gone_meanwhile) totals.migrations += number_after(sched, "se.nr_migrations");
}

void count_process(pid_t process) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task", process);
  DIR *threads = opendir(path);
  if (!threads) return;
  for (struct dirent *entry; (entry = readdir(threads));)
    if (entry->d_name[0] != '.') count_thread(atoi(entry->d_name));
  closedir(threads);
}

ThreadTotals thread_totals(void) {
  return access("/proc/self/schedstat", F_OK) == 0 ? totals : (ThreadTotals){NAN, NAN, NAN};
}

#ifdef SECCOMP_USER_NOTIF_FLAG_CONTINUE

// Before Linux 5.5 a held call could not be let go.
static bool can_release_calls(void) {
  struct utsname system;
  int major, minor;
  return uname(&system) == 0 && sscanf(system.release, "%d.%d", &major, &minor) == 2 &&
         major * 100 + minor >= 505;
}

// Seccomp rather than ptrace, which would also stop the workload at every signal.
int hold_exits(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
  };
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  if (!can_release_calls() || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
  // Without SPEC_ALLOW, older kernels slow a filtered process with speculation mitigations.
  int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

void count_held_exit(int listener) {
  struct seccomp_notif call = {0};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  if (call.data.nr == SYS_exit_group) {
    count_process(call.pid);
  } else {
    count_thread(call.pid);
  }
  struct seccomp_notif_resp release = {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &release);
}

#else

int hold_exits(void) { return -1; }
void count_held_exit(int listener) { (void)listener; }

#endif
