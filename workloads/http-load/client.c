#define _GNU_SOURCE
#include "client.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "../common/clock.h"
#include "../common/options.h"
#include "../common/report.h"
#include "../latency/walk.h"

enum { GIVE_UP_S = 10 };

typedef struct {
  // The queue of unanswered requests. Those from `unsent` on wait for room in the socket.
  Request *oldest, *unsent, *newest;
  long waiting;
  size_t sent_length, received_length;
  char received[4096];
} Connection;

static Connection *connections;
static struct pollfd *sockets;
static int connection_count;
static Request *schedule;
static double start;

static _Noreturn void fail(const char *reason) { exit(report_finish(false, reason)); }

void client_connect(const char *address, int port, int count) {
  struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
  struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
  const bool is_v4 = inet_pton(AF_INET, address, &v4.sin_addr);
  if (!is_v4 && !inet_pton(AF_INET6, address, &v6.sin6_addr)) {
    options_refuse("--server cannot be '%s'. Use the IP address of an http-server.", address);
  }
  connection_count = count;
  connections = calloc(count, sizeof *connections);
  sockets = calloc(count, sizeof *sockets);
  if (!connections || !sockets) fail("Cannot hold the connections.");
  for (int i = 0; i < count; i++) {
    const int fd = sockets[i].fd = socket(is_v4 ? AF_INET : AF_INET6, SOCK_STREAM, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){GIVE_UP_S, 0}, sizeof(struct timeval));
    if (fd >= 0 && connect(fd, is_v4 ? (void *)&v4 : &v6, is_v4 ? sizeof v4 : sizeof v6) == 0) continue;
    char reason[256];
    snprintf(reason, sizeof reason, "Cannot connect to port %d of %s: %s.", port, address,
             strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
    fail(reason);
  }
}

static void send_queued(int index) {
  Connection *connection = &connections[index];
  while (connection->unsent) {
    char text[96];
    const size_t length = snprintf(text, sizeof text, "GET /work/%td HTTP/1.1\r\nHost: server\r\n\r\n",
                                   connection->unsent - schedule);
    const ssize_t count = send(sockets[index].fd, text + connection->sent_length,
                               length - connection->sent_length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) fail("The server closed a connection.");
    if (count < 0) break;
    connection->sent_length = (connection->sent_length + count) % length;
    if (connection->sent_length == 0) connection->unsent = connection->unsent->next;
  }
  sockets[index].events = connection->unsent ? POLLIN | POLLOUT : POLLIN;
}

// On the least busy connection. A full socket is the server's doing, so the request counts as sent.
static void submit(Request *request) {
  int index = 0;
  for (int i = 1; i < connection_count && connections[index].waiting; i++) {
    if (connections[i].waiting < connections[index].waiting) index = i;
  }
  Connection *connection = &connections[index];
  request->next = NULL;
  *(connection->waiting++ ? &connection->newest->next : &connection->oldest) = request;
  connection->newest = request;
  if (!connection->unsent) connection->unsent = request;
  request->sent = seconds_now() - start;
  send_queued(index);
}

static bool is_right(const Request *request, const char *response, const char *body) {
  long hops;
  uint32_t end;
  return request && strncmp(response, "HTTP/1.1 200 ", 13) == 0 && sscanf(body, "%ld %u", &hops, &end) == 2 &&
         hops > 0 && end == walk_end(request - schedule, hops);
}

// Returns how many answers came. The body of each is one line.
static long receive(int index) {
  Connection *connection = &connections[index];
  char *response = connection->received;
  const ssize_t count = recv(sockets[index].fd, response + connection->received_length,
                             sizeof connection->received - 1 - connection->received_length, 0);
  if (count <= 0) fail("The server closed a connection.");
  const double now = seconds_now() - start;
  connection->received_length += count;
  response[connection->received_length] = '\0';
  const long waiting = connection->waiting;
  for (char *gap, *end; (gap = strstr(response, "\r\n\r\n")) && (end = strchr(gap + 4, '\n'));) {
    if (!is_right(connection->oldest, response, gap + 4)) fail("The server gave a wrong answer.");
    connection->oldest->answered = now;
    connection->oldest = connection->oldest->next;
    connection->waiting--;
    response = end + 1;
  }
  connection->received_length -= response - connection->received;
  memmove(connection->received, response, connection->received_length);
  return waiting - connection->waiting;
}

void client_run(Request *requests, long count) {
  const double deadline = requests[count - 1].due + GIVE_UP_S;
  schedule = requests;
  start = seconds_now();
  for (long submitted = 0, answered = 0; answered < count;) {
    while (submitted < count && requests[submitted].due <= seconds_now() - start)
      submit(&requests[submitted++]);
    const double now = seconds_now() - start;
    if (now > deadline) fail("Requests fell more than 10 s behind. Lower the rate or the work, or add CPUs.");
    const double wait_s = fmax(0, (submitted < count ? requests[submitted].due : deadline) - now);
    const struct timespec timeout = {(time_t)wait_s, (long)(1e9 * fmod(wait_s, 1))};
    if (ppoll(sockets, connection_count, &timeout, NULL) < 1) continue;
    for (int i = 0; i < connection_count; i++) {
      if (sockets[i].revents & ~POLLOUT) answered += receive(i);
      if (sockets[i].revents & POLLOUT) send_queued(i);
    }
  }
}
