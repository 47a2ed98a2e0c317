// PID 1 of the node: init NODE_ADDRESS API_PORT COMMAND...
//
// Gives the node a network namespace with one way in, a port on the host's loopback that leads to the API
// server, and runs the command. It exits when its stdin hangs up, which ends every process of the node.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static int checked(int result, const char *doing) {
  if (result >= 0) return result;
  perror(doing);
  exit(1);
}

static struct sockaddr_in address_of(const char *ip, int port) {
  return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {inet_addr(ip)}};
}

static int listen_on_host(void) {
  struct sockaddr_in address = address_of("127.0.0.1", 0);
  socklen_t length = sizeof address;
  int listener = checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket");
  checked(bind(listener, (struct sockaddr *)&address, length), "bind to the host's loopback");
  checked(listen(listener, 256), "listen");
  checked(getsockname(listener, (struct sockaddr *)&address, &length), "getsockname");
  dprintf(STDOUT_FILENO, "@port %d\n", ntohs(address.sin_port));
  return listener;
}

static void set_address(int control, unsigned long request, const char *ip) {
  struct ifreq alias = {.ifr_name = "lo:node"};
  struct sockaddr_in address = address_of(ip, 0);
  memcpy(&alias.ifr_addr, &address, sizeof address);
  checked(ioctl(control, request, &alias), "set the node's address");
}

static void enter_private_network(const char *node_address) {
  checked(unshare(CLONE_NEWNET), "create a network namespace");
  int control = checked(socket(AF_INET, SOCK_DGRAM, 0), "socket");
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
  checked(ioctl(control, SIOCSIFFLAGS, &loopback), "bring up loopback");
  set_address(control, SIOCSIFADDR, node_address);
  set_address(control, SIOCSIFNETMASK, "255.255.255.255");
  close(control);
}

static void relay(int client, int api_port) {
  struct sockaddr_in address = address_of("127.0.0.1", api_port);
  int server = socket(AF_INET, SOCK_STREAM, 0), on = 1;
  if (connect(server, (struct sockaddr *)&address, sizeof address) < 0) return;
  struct pollfd ends[] = {{client, POLLIN, 0}, {server, POLLIN, 0}};
  for (int end = 0; end < 2; end++) setsockopt(ends[end].fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  while (poll(ends, 2, -1) > 0) {
    for (int end = 0; end < 2; end++) {
      if (!ends[end].revents) continue;
      char bytes[1 << 16];
      ssize_t length = read(ends[end].fd, bytes, sizeof bytes);
      if (length <= 0 || send(ends[!end].fd, bytes, length, MSG_NOSIGNAL) != length) return;
    }
  }
}

static void accept_client(int listener, int api_port) {
  int client = accept(listener, NULL, NULL);
  if (client < 0) return;
  if (fork() == 0) {
    relay(client, api_port);
    _exit(0);
  }
  close(client);
}

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  // Containers inherit our affinity, so drop any that the caller had. Only cpusets confine the node.
  cpu_set_t all_cpus[8];
  memset(all_cpus, 0xff, sizeof all_cpus);
  checked(sched_setaffinity(0, sizeof all_cpus, all_cpus), "reset CPU affinity");
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);

  int listener = listen_on_host();
  enter_private_network(argv[1]);

  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, NULL);
  pid_t command = checked(fork(), "fork");
  if (command == 0) {
    sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
    checked(execvp(argv[3], argv + 3), argv[3]);
  }

  struct pollfd watched[] = {
      {STDIN_FILENO, POLLRDHUP, 0}, {listener, POLLIN, 0}, {signalfd(-1, &child_ended, 0), POLLIN, 0}};
  for (;;) {
    if (poll(watched, 3, -1) < 0) continue;
    if (watched[0].revents) return 0;
    if (watched[1].revents) accept_client(listener, atoi(argv[2]));
    struct signalfd_siginfo signal_info;
    if (!watched[2].revents || read(watched[2].fd, &signal_info, sizeof signal_info) < 0) continue;
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
      if (child == command) return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  }
}
