// An open request loop. Requests fall due at a fixed rate whether or not earlier ones have finished, and each
// is timed from when it was due, so a stall counts against every request that it delays.
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "../common/clock.h"
#include "../common/options.h"
#include "../common/percentile.h"
#include "../common/report.h"
#include "walk.h"

enum { MOST_REQUESTS = 5000000, GIVE_UP_S = 10 };
enum { POLL, SLEEP };

static const char *const WAITS[] = {"poll", "sleep", NULL};

typedef struct {
  long requests, hops;
  double rate, start;
  int wait;
  double *latency_ms;
  atomic_long next;
  atomic_bool wrong, overloaded;
} Server;

static double due_time(const Server *server, long request) { return server->start + request / server->rate; }

// A request is taken only once it is due, so a thread that loses its CPU while idle delays nothing.
static long poll_for_request(Server *server) {
  for (;;) {
    long request = server->next;
    if (request >= server->requests) return request;
    if (seconds_now() < due_time(server, request)) continue;
    if (atomic_compare_exchange_weak(&server->next, &request, request + 1)) return request;
  }
}

static long sleep_for_request(Server *server) {
  const long request = server->next++;
  if (request >= server->requests) return request;
  const double due = due_time(server, request);
  const struct timespec wake = {(time_t)due, (long)(1e9 * (due - floor(due)))};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR) continue;
  return request;
}

static void serve(Server *server) {
  while (!server->overloaded) {
    const long request = server->wait == POLL ? poll_for_request(server) : sleep_for_request(server);
    if (request >= server->requests) return;
    const uint32_t answer = walk(request, server->hops);
    const double latency_s = seconds_now() - due_time(server, request);
    server->latency_ms[request] = 1e3 * latency_s;
    if (answer != walk_end(request, server->hops)) server->wrong = true;
    if (latency_s > GIVE_UP_S) server->overloaded = true;
  }
}

static Server server_from_options(void) {
  const double rate = option_number("rate", 1000, 1, 1000000);
  const long requests = lround(rate * option_number("duration", 2, 0.01, 600));
  if (requests < 1 || requests > MOST_REQUESTS) {
    options_refuse("--rate times --duration is %ld requests. Keep it from 1 to %d.", requests, MOST_REQUESTS);
  }
  Server server = {.requests = requests,
                   .hops = option_integer("work", 50000, 1, 100000000),
                   .rate = rate,
                   .wait = option_choice("wait", "poll", WAITS),
                   .latency_ms = malloc(requests * sizeof(double))};
  if (!server.latency_ms) options_refuse("Cannot hold %ld latencies. Lower --rate or --duration.", requests);
  // Writing now keeps page faults out of the timed loop.
  for (long request = 0; request < requests; request++) server.latency_ms[request] = NAN;
  return server;
}

int main(int argc, char **argv) {
  options_parse(argc, argv, (const char *const[]){"rate", "duration", "work", "wait", NULL});
  Server server = server_from_options();
  walk_prepare();

  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  {
    threads++;
    // The schedule starts once every thread exists.
#pragma omp barrier
#pragma omp single
    server.start = seconds_now() + 1 / server.rate;
    serve(&server);
  }

  report_number("threads", threads);
  report_text("wait", WAITS[server.wait]);
  if (server.overloaded) {
    return report_finish(false,
                         "Requests fell more than 10 s behind. Lower the rate or the work, or add CPUs.");
  }
  sort_ascending(server.latency_ms, server.requests);
  report_number("p50_ms", percentile(server.latency_ms, server.requests, 500));
  report_number("p99_ms", percentile(server.latency_ms, server.requests, 990));
  report_number("p999_ms", percentile(server.latency_ms, server.requests, 999));
  report_number("max_ms", percentile(server.latency_ms, server.requests, 1000));
  return report_finish(!server.wrong, "A request computed a wrong answer.");
}
