#define _GNU_SOURCE
#include "records.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cgroup.h"
#include "files.h"
#include "live.h"
#include "surroundings.h"
#include "threads.h"

enum { MAX_CPUS = 8 * CPU_SETSIZE };

typedef struct {
  double busy_s;
  double steal_s;
  int count;
} CpuTimes;

static bool own_cgroup;
static const char *disk;
static double born_s, started_s, own_cpu_at_start_s;
static CgroupFigures cgroup_at_start;
static CpuTimes cpus_at_start;
static double each_busy_at_start_s[MAX_CPUS], each_busy_at_end_s[MAX_CPUS];

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

static CgroupFigures own_cgroup_figures(void) {
  return own_cgroup ? read_cgroup() : (CgroupFigures){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

static CpuTimes times_of_allowed_cpus(double *each_busy_s) {
  cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
  const char *line = strstr(read_text("/proc/stat"), "\ncpu");
  if (!line || sched_getaffinity(0, sizeof allowed, allowed) != 0) return (CpuTimes){NAN, NAN, 0};
  CpuTimes times = {0, 0, 0};
  double tick_s = 1.0 / sysconf(_SC_CLK_TCK);
  for (; line; line = strstr(line + 1, "\ncpu")) {
    long long cpu, user, nice, system, irq, softirq, steal;
    if (sscanf(line, " cpu%lld %lld %lld %lld %*d %*d %lld %lld %lld", &cpu, &user, &nice, &system, &irq,
               &softirq, &steal) != 7 ||
        !CPU_ISSET_S(cpu, sizeof allowed, allowed))
      continue;
    each_busy_s[times.count] = (user + nice + system + irq + softirq) * tick_s;
    times.busy_s += each_busy_s[times.count++];
    times.steal_s += steal * tick_s;
  }
  return times;
}

// The leading newline ends any line that the workload left open.
static void open_record(const char *kind) { printf("\n@nodebench-probe {\"kind\":\"%s\"", kind); }

static void close_record(void) {
  puts("}");
  fflush(stdout);
}

static void add_number(const char *name, double value) {
  printf(isfinite(value) ? ",\"%s\":%.12g" : ",\"%s\":null", name, value);
}

static void add_list(const char *name, const char *list) {
  printf(",\"%s\":\"%.*s\"", name, list ? (int)strspn(list, "0123456789,-") : 0, list ? list : "");
}

static void add_placement(CgroupFigures cgroup) {
  const char *status = read_text("/proc/self/status");
  add_list("cpus", text_after(status, "Cpus_allowed_list"));
  add_list("memory_nodes", text_after(status, "Mems_allowed_list"));
  add_number("seccomp", number_after(status, "Seccomp:"));
  add_number("quota_cpus", cgroup.quota_cpus);
  add_number("quota_period_ms", cgroup.quota_period_ms);
}

static void add_each_busy_time(int count) {
  printf(",\"each_busy_s\":[");
  for (int index = 0; index < count; index++)
    printf("%s%.2f", index ? "," : "", each_busy_at_end_s[index] - each_busy_at_start_s[index]);
  putchar(']');
}

void begin_records(bool has_own_cgroup, const char *disk_path) {
  disk = disk_path;
  own_cgroup = has_own_cgroup;
  born_s = seconds_on(CLOCK_MONOTONIC);
}

void print_placement(bool running, bool with_ports) {
  open_record("placement");
  add_placement(own_cgroup_figures());
  if (own_cgroup) {
    add_number("memory_min_bytes", read_memory_limit("memory.min", NAN));
    add_number("memory_high_bytes", read_memory_limit("memory.high", 0));
    add_number("swap_max_bytes", read_memory_limit("memory.swap.max", -1));
  }
  long long host_uid;
  bool is_mapped = sscanf(read_text("/proc/self/uid_map"), " 0 %lld", &host_uid) == 1;
  add_number("host_uid", is_mapped ? (double)host_uid : NAN);
  add_number("age_s", seconds_on(CLOCK_MONOTONIC) - born_s);
  printf(",\"running\":%s", running ? "true" : "false");
  if (with_ports) print_listening_ports();
  if (disk) print_file_system(disk);
  close_record();
}

void begin_measurement(void) {
  cgroup_at_start = own_cgroup_figures();
  cpus_at_start = times_of_allowed_cpus(each_busy_at_start_s);
  own_cpu_at_start_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  started_s = seconds_on(CLOCK_MONOTONIC);
}

void print_measurement(Outcome outcome) {
  double wall_s = seconds_on(CLOCK_MONOTONIC) - started_s;
  double own_cpu_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - own_cpu_at_start_s;
  CpuTimes cpus = times_of_allowed_cpus(each_busy_at_end_s);
  CgroupFigures cgroup = own_cgroup_figures();
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  double cpu_s = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  ThreadTotals ended = thread_totals();
  LiveTotals threads = {ended.run_s, ended.wait_s, ended.migrations, usage.ru_nvcsw, usage.ru_nivcsw};
  if (outcome.live) {
    threads = live_totals_since_mark();
    cpu_s = cgroup.cpu_s - cgroup_at_start.cpu_s - own_cpu_s;
    if (cpu_s < 0) cpu_s = 0;
  }

  open_record("measurement");
  add_placement(cgroup);
  add_number("exit_code", WIFEXITED(outcome.wait_status) ? WEXITSTATUS(outcome.wait_status) : NAN);
  add_number("signal", WIFSIGNALED(outcome.wait_status) ? WTERMSIG(outcome.wait_status) : NAN);
  printf(",\"start_error\":\"%s\"", outcome.start_errno ? strerror(outcome.start_errno) : "");
  printf(",\"stopped\":%s", outcome.stopped ? "true" : "false");
  add_number("runs", outcome.runs);
  add_number("oom_kills", cgroup.oom_kills - cgroup_at_start.oom_kills);
  printf(",\"started_s\":%.6f", started_s);
  add_number("wall_s", wall_s);
  add_number("cpu_s", cpu_s);
  add_number("counted_cpu_s", threads.run_s);
  add_number("runqueue_wait_s", threads.wait_s);
  add_number("migrations_count", threads.migrations);
  add_number("throttled_s", cgroup.throttled_s - cgroup_at_start.throttled_s);
  add_number("throttled_periods_count", cgroup.throttled_periods - cgroup_at_start.throttled_periods);
  add_number("voluntary_switches_count", threads.voluntary_switches);
  add_number("involuntary_switches_count", threads.involuntary_switches);
  add_number("cgroup_peak_bytes", cgroup.peak_memory_bytes);
  add_number("largest_process_bytes", usage.ru_maxrss * 1024.0);
  add_number("steal_s", cpus.steal_s - cpus_at_start.steal_s);
  add_number("busy_s", cpus.busy_s - cpus_at_start.busy_s);
  add_each_busy_time(cpus.count == cpus_at_start.count ? cpus.count : 0);
  add_number("probe_cpu_s", own_cpu_s);
  close_record();
}
