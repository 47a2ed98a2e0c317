// Describes the node from inside a pod that has no shell, in the lines that src/host/inspect.ts parses.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPUS "/sys/devices/system/cpu"

static const char *const SINGLE_VALUES[] = {
    CPUS "/online",
    CPUS "/isolated",
    CPUS "/cpu0/cpufreq/scaling_governor",
    CPUS "/cpu[0-9]*/topology/thread_siblings_list",
    CPUS "/cpu[0-9]*/topology/physical_package_id",
    CPUS "/cpu[0-9]*/cache/index3/shared_cpu_list",
    "/sys/devices/system/node/node[0-9]*/cpulist",
};

// Prints a file as far as its first empty line, which in /proc/cpuinfo ends the first CPU.
static void print_lines(const char *path, int labelled) {
  static char line[1 << 16];
  FILE *file = fopen(path, "r");
  if (!file) return;
  while (fgets(line, sizeof line, file) && strcmp(line, "\n") != 0) {
    if (labelled) printf("%s:", path);
    fputs(line, stdout);
  }
  fclose(file);
}

int main(void) {
  struct utsname system;
  if (uname(&system) != 0) return 1;
  printf("system:%s\narchitecture:%s\nkernel:%s\n", system.sysname, system.machine, system.release);
  if (access("/sys/fs/cgroup/cgroup.controllers", F_OK) == 0) puts("cgroup:2");
  print_lines("/proc/cpuinfo", 0);
  print_lines("/proc/meminfo", 0);
  for (size_t index = 0; index < sizeof SINGLE_VALUES / sizeof *SINGLE_VALUES; index++) {
    glob_t found;
    if (glob(SINGLE_VALUES[index], 0, NULL, &found) != 0) continue;
    for (size_t match = 0; match < found.gl_pathc; match++) print_lines(found.gl_pathv[match], 1);
    globfree(&found);
  }
  return 0;
}
