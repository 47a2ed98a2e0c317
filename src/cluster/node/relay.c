// Lets the harness reach a Unix socket or a port inside the node, once: relay NODE_ADDRESS PATH|PORT
//
// It connects, prints a port and a process ID, and returns. The API server's node proxy then brings one HTTP
// upgrade to that port, after which bytes pass both ways untouched. That proxy cannot close one direction
// alone, so SIGUSR1 ends what goes to the server and leaves its answer free to come.
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { UNCLAIMED_LIFETIME_S = 60 };

static int server;

static int checked(int result, const char *doing) {
  if (result >= 0) return result;
  perror(doing);
  exit(1);
}

static void connect_to_path(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  // The node's shell waits for us, so a full backlog must fail and not block.
  server = checked(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), "socket");
  checked(connect(server, (struct sockaddr *)&address, sizeof address), path);
}

static void connect_to_port(struct sockaddr_in address, const char *port) {
  address.sin_port = htons(atoi(port));
  server = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  checked(connect(server, (struct sockaddr *)&address, sizeof address), port);
}

static void half_close(int number) {
  (void)number;
  shutdown(server, SHUT_WR);
}

// Pods can reach the node's address too, but only the node's own processes come from it.
static int accept_from_node(int listener, struct in_addr node) {
  for (;;) {
    struct sockaddr_in peer;
    socklen_t length = sizeof peer;
    int client = checked(accept(listener, (struct sockaddr *)&peer, &length), "accept");
    if (peer.sin_addr.s_addr == node.s_addr) return client;
    close(client);
  }
}

static void answer_upgrade(int client) {
  char last[4] = "";
  while (memcmp(last, "\r\n\r\n", 4) != 0) {
    memmove(last, last + 1, 3);
    if (read(client, last + 3, 1) != 1) exit(1);
  }
  dprintf(client, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n");
}

static void pass_bytes(int client) {
  struct pollfd ends[] = {{client, POLLIN, 0}, {server, POLLIN, 0}};
  setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  for (;;) {
    if (poll(ends, 2, -1) < 0) {
      if (errno == EINTR) continue;
      return;
    }
    int from = ends[0].revents ? 0 : 1;
    char bytes[1 << 16];
    ssize_t length = read(ends[from].fd, bytes, sizeof bytes);
    if (length <= 0 || write(ends[!from].fd, bytes, length) != length) return;
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {inet_addr(argv[1])}};
  if (argv[2][0] == '/')
    connect_to_path(argv[2]);
  else
    connect_to_port(address, argv[2]);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = half_close, .sa_flags = SA_RESTART}, NULL);
  socklen_t length = sizeof address;
  int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  checked(bind(listener, (struct sockaddr *)&address, length), "bind");
  checked(listen(listener, 4), "listen");
  checked(getsockname(listener, (struct sockaddr *)&address, &length), "getsockname");
  pid_t child = checked(fork(), "fork");
  if (child > 0) return dprintf(STDOUT_FILENO, "%d %d\n", ntohs(address.sin_port), child) < 0;

  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  alarm(UNCLAIMED_LIFETIME_S);
  int client = accept_from_node(listener, address.sin_addr);
  close(listener);
  alarm(0);
  answer_upgrade(client);
  pass_bytes(client);
  return 0;
}
