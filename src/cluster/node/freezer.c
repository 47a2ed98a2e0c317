// Freezes and thaws whole nodes, on their host and outside them. FILE is a node's cgroup.freeze or
// freezer.state.
//
//   freezer FILE   thaws that node once stdin hangs up, since a frozen node cannot see that for itself
//   freezer        obeys lines on stdin, answers each with "@done", and thaws every node when stdin closes:
//     node INDEX [FILE]       takes over a running node, or lets go of one
//     run SLICE_MS INDEX...   freezes all others. Several take turns, for SLICE_MS each.
//
// It prints "@thawed INDEX SECONDS", and "@frozen INDEX SECONDS" followed by "CPU:BUSY:INTERRUPTS:STEAL" with
// each CPU's ticks since the thaw. Times are on CLOCK_MONOTONIC, which the pods share.
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MAX_NODES = 64, MAX_CPUS = 8192, PATIENCE_S = 60, NOBODY = -1 };

typedef struct {
  long long busy, interrupts, steal;
} Ticks;

static char *files[MAX_NODES];
static int turns[MAX_NODES], turn_count, turn, running = NOBODY;
static double slice_s, slice_end_s;
static Ticks ticks_at_thaw[MAX_CPUS];

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static bool is_v1(const char *file) { return strstr(file, "/freezer.state") != NULL; }

static bool ask(const char *file, bool frozen) {
  const char *state = is_v1(file) ? (frozen ? "FROZEN" : "THAWED") : (frozen ? "1" : "0");
  int descriptor = open(file, O_WRONLY);
  bool is_written = write(descriptor, state, strlen(state)) > 0;
  close(descriptor);
  return is_written;
}

static bool has_frozen(const char *file) {
  char path[4096], text[256] = "";
  snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(file, '/') - file), file,
           is_v1(file) ? "freezer.state" : "cgroup.events");
  int descriptor = open(path, O_RDONLY);
  bool is_gone = read(descriptor, text, sizeof text - 1) < 0;
  close(descriptor);
  return is_gone || strstr(text, is_v1(file) ? "FROZEN" : "frozen 1");
}

// Each reading starts the next count.
static void read_ticks(bool prints) {
  FILE *stat = fopen("/proc/stat", "r");
  char line[512];
  while (stat && fgets(line, sizeof line, stat) && strncmp(line, "cpu", 3) == 0) {
    long long cpu, user, nice, system, irq, softirq, steal;
    if (line[3] == ' ' ||
        sscanf(line, "cpu%lld %lld %lld %lld %*d %*d %lld %lld %lld", &cpu, &user, &nice, &system, &irq,
               &softirq, &steal) != 7 ||
        cpu >= MAX_CPUS)
      continue;
    Ticks now = {user + nice + system, irq + softirq, steal}, then = ticks_at_thaw[cpu];
    if (prints)
      printf(" %lld:%lld:%lld:%lld", cpu, now.busy - then.busy, now.interrupts - then.interrupts,
             now.steal - then.steal);
    ticks_at_thaw[cpu] = now;
  }
  if (stat) fclose(stat);
}

// The kernel comes to the pods last, so the end of each write is the closest time for them.
static void note_frozen(int node) {
  printf("@frozen %d %.6f", node, now_s());
  read_ticks(true);
  putchar('\n');
}

static void await_freeze(int node) {
  for (double start_s = now_s(); !has_frozen(files[node]); ask(files[node], true)) {
    if (now_s() - start_s > PATIENCE_S) {
      fprintf(stderr, "%s did not freeze within %d s\n", files[node], PATIENCE_S);
      exit(1);
    }
    // Tasks on our own CPU must run in order to freeze.
    usleep(100 + 1e5 * (now_s() - start_s));
  }
}

static void give_turn(int node) {
  if (running != NOBODY) {
    if (running != node) ask(files[running], true);
    note_frozen(running);
    if (running != node) await_freeze(running);
  }
  if (node != NOBODY) {
    read_ticks(false);
    if (running != node) ask(files[node], false);
    printf("@thawed %d %.6f\n", node, now_s());
  }
  running = node;
  slice_end_s = now_s() + slice_s;
}

static int node_in(const char *word) {
  int node = word ? atoi(word) : NOBODY;
  if (node < 0 || node >= MAX_NODES) exit(2);
  return node;
}

static void set_node(int node, const char *file) {
  free(files[node]);
  files[node] = file ? strdup(file) : NULL;
  if (running == node) {
    note_frozen(node);
    running = NOBODY;
  }
  turn_count = 0;
  if (!file) return;
  if (!ask(file, true)) {
    perror(file);
    exit(1);
  }
  await_freeze(node);
}

static void obey(char *line) {
  const char *verb = strtok(line, " \n"), *first = strtok(NULL, " \n");
  if (!verb || !first) exit(2);
  if (strcmp(verb, "node") == 0) {
    set_node(node_in(first), strtok(NULL, "\n"));
  } else {
    slice_s = atof(first) / 1000;
    turn_count = turn = 0;
    for (const char *word; turn_count < MAX_NODES && (word = strtok(NULL, " \n"));)
      if (!files[turns[turn_count++] = node_in(word)]) exit(2);
    give_turn(turn_count > 0 ? turns[0] : NOBODY);
  }
  puts("@done");
  fflush(stdout);
}

static void thaw_all(void) {
  for (int node = 0; node < MAX_NODES; node++)
    if (files[node]) ask(files[node], false);
}

static void take_turns(void) {
  // Or the daemons that a thaw wakes would come between the write and the reading of the clock.
  if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}) != 0) setpriority(PRIO_PROCESS, 0, -20);
  static char output[1 << 16];
  setvbuf(stdout, output, _IOFBF, sizeof output);
  setvbuf(stdin, NULL, _IONBF, 0);
  atexit(thaw_all);
  for (char line[8192];;) {
    double left_s = slice_end_s - now_s();
    struct timespec left = {0, 0};
    if (left_s > 0) left = (struct timespec){(time_t)left_s, 1e9 * (left_s - (time_t)left_s)};
    int ready = ppoll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, turn_count > 1 ? &left : NULL, NULL);
    if (ready == 0) give_turn(turns[turn = (turn + 1) % turn_count]);
    if (ready <= 0) continue;
    if (!fgets(line, sizeof line, stdin)) return;
    obey(line);
  }
}

int main(int argc, char **argv) {
  int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
  for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) signal(endings[index], SIG_IGN);
  if (argc == 1) {
    take_turns();
    return 0;
  }
  while (poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP, 0}, 1, -1) < 0) continue;
  ask(argv[1], false);
}
