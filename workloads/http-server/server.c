// An HTTP/1.1 server with a pool of threads. GET /work/N follows a fixed number of links from N, and answers
// with that number and where they ended. It runs until stopped.
#define _GNU_SOURCE
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../common/options.h"
#include "../latency/walk.h"

typedef struct {
  int socket;
  size_t length;
  char received[4096];
} Connection;

static Connection listener;
static int events;
static long hops;

static _Noreturn void fail(const char *what) {
  perror(what);
  exit(1);
}

// Returns the port, which the kernel chooses when asked for 0.
static int listen_everywhere(int port) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
  listener.socket = socket(AF_INET6, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (listener.socket >= 0) {
    setsockopt(listener.socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
  } else {
    address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    listener.socket = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  }
  setsockopt(listener.socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  // Accepted sockets inherit it.
  setsockopt(listener.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  socklen_t size = sizeof address;
  if (bind(listener.socket, &address.any, size) || listen(listener.socket, SOMAXCONN) ||
      getsockname(listener.socket, &address.any, &size)) {
    fail("Cannot listen");
  }
  return ntohs(address.v4.sin_port);
}

// One event at a time, so that one thread holds a connection and its answers stay in order.
static void watch(Connection *connection, int operation) {
  struct epoll_event event = {.events = EPOLLIN | EPOLLONESHOT, .data.ptr = connection};
  if (epoll_ctl(events, operation, connection->socket, &event)) fail("Cannot watch a connection");
}

static void accept_connection(void) {
  const int accepted = accept(listener.socket, NULL, NULL);
  if (accepted < 0 && (errno == EMFILE || errno == ENFILE)) fail("Cannot accept a connection");
  if (accepted < 0) return;
  Connection *connection = calloc(1, sizeof *connection);
  if (!connection) fail("Cannot hold a connection");
  connection->socket = accepted;
  watch(connection, EPOLL_CTL_ADD);
}

static bool answer(int socket, const char *request) {
  char body[64] = "", response[192];
  uint32_t start;
  const bool found = sscanf(request, "GET /work/%u", &start) == 1;
  if (found) snprintf(body, sizeof body, "%ld %u\n", hops, walk(start, hops));
  const int length = snprintf(response, sizeof response, "HTTP/1.1 %s\r\nContent-Length: %zu\r\n\r\n%s",
                              found ? "200 OK" : "404 Not Found", strlen(body), body);
  return send(socket, response, length, MSG_NOSIGNAL) == length;
}

// False once the connection has ended, or has sent a request that does not fit.
static bool serve(Connection *connection) {
  char *request = connection->received;
  const ssize_t count = read(connection->socket, request + connection->length,
                             sizeof connection->received - 1 - connection->length);
  if (count <= 0) return false;
  connection->length += count;
  request[connection->length] = '\0';
  for (char *end; (end = strstr(request, "\r\n\r\n")); request = end + 4) {
    if (!answer(connection->socket, request)) return false;
  }
  connection->length -= request - connection->received;
  memmove(connection->received, request, connection->length);
  return connection->length < sizeof connection->received - 1;
}

static _Noreturn void work(void) {
  for (;;) {
    struct epoll_event event;
    if (epoll_wait(events, &event, 1, -1) < 1) continue;
    Connection *connection = event.data.ptr;
    if (connection == &listener) accept_connection();
    if (connection == &listener || serve(connection)) {
      watch(connection, EPOLL_CTL_MOD);
    } else {
      close(connection->socket);
      free(connection);
    }
  }
}

int main(int argc, char **argv) {
  options_parse(argc, argv, (const char *const[]){"port", "work", NULL});
  hops = option_integer("work", 50000, 1, 100000000);
  walk_prepare();
  const int port = listen_everywhere(option_integer("port", 8080, 0, 65535));
  events = epoll_create1(0);
  watch(&listener, EPOLL_CTL_ADD);
#pragma omp parallel
  {
#pragma omp single
    fprintf(stderr, "Listening on port %d with %d threads.\n", port, omp_get_num_threads());
    work();
  }
}
