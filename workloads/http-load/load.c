// An open-loop load for http-server. Requests fall due on a fixed schedule whether or not earlier ones have
// been answered, and each is timed from when it was due, so a stall counts against every request that it
// delays.
#include <math.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "../common/options.h"
#include "../common/percentile.h"
#include "../common/report.h"
#include "../common/seeded.h"
#include "client.h"

enum { MOST_REQUESTS = 1000000, MOST_CONNECTIONS = 1000 };

// Bursts come as independent users do, with exponential gaps: even ones would never queue, and could keep
// step with the quota period. The seed is fixed, so every trial gets the same times, and the last is
// `duration`.
static void fill_schedule(Request *requests, long count, long burst, double duration) {
  double time = 0;
  for (long i = 0; i < count; i++) {
    if (i % burst == 0) time -= log(((seeded_bits(0, i / burst) >> 12) + 0.5) / 0x1p52);
    requests[i].due = time;
  }
  for (long i = 0; i < count; i++) requests[i].due *= duration / time;
}

static void report_times(const Request *requests, long count, double *ms) {
  double end = 0;
  for (long i = 0; i < count; i++) {
    ms[i] = 1e3 * (requests[i].answered - requests[i].due);
    end = fmax(end, requests[i].answered);
  }
  sort_ascending(ms, count);
  report_number("requests", count);
  report_number("p50_ms", percentile(ms, count, 500));
  report_number("p99_ms", percentile(ms, count, 990));
  report_number("requests_per_s", count / end);
  for (long i = 0; i < count; i++) ms[i] = 1e3 * (requests[i].sent - requests[i].due);
  sort_ascending(ms, count);
  report_number("send_lag_p99_ms", percentile(ms, count, 990));
}

int main(int argc, char **argv) {
  options_parse(argc, argv,
                (const char *const[]){"server", "port", "rate", "duration", "connections", "burst", NULL});
  const double duration = option_number("duration", 3, 0.01, 600);
  const long count = lround(duration * option_number("rate", 1000, 1, 1000000));
  if (count < 1 || count > MOST_REQUESTS) {
    options_refuse("--rate times --duration is %ld requests. Keep it from 1 to %d.", count, MOST_REQUESTS);
  }
  const int connections = option_integer("connections", 16, 1, MOST_CONNECTIONS);
  Request *requests = malloc(count * sizeof *requests);
  double *ms = malloc(count * sizeof *ms);
  if (!requests || !ms) options_refuse("Cannot hold %ld requests. Lower --rate or --duration.", count);
  fill_schedule(requests, count, option_integer("burst", 1, 1, MOST_REQUESTS), duration);

  // The kernel would otherwise add up to 50 microseconds to each wait.
  prctl(PR_SET_TIMERSLACK, 1);
  client_connect(option_text("server", ""), option_integer("port", 8080, 1, 65535), connections);
  // One untimed request on each connection shows that the server has accepted it.
  static Request first_requests[MOST_CONNECTIONS];
  client_run(first_requests, connections);

  client_run(requests, count);
  report_times(requests, count, ms);
  return report_finish(true, NULL);
}
