#include "surroundings.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "files.h"

enum { TCP_LISTEN = 0x0A };

// The kernel prints each 32 bits of an address as a little-endian number.
static bool is_loopback(const char *address) {
  size_t length = strlen(address);
  bool is_ipv4 = length == 8 || strncmp(address, "0000000000000000FFFF0000", 24) == 0;
  return is_ipv4 ? strcmp(address + length - 2, "7F") == 0
                 : strcmp(address, "00000000000000000000000001000000") == 0;
}

static void print_ports(const char *name, bool on_loopback) {
  printf(",\"%s\":[", name);
  int count = 0;
  for (int version = 0; version < 2; version++) {
    const char *line = read_text(version ? "/proc/self/net/tcp6" : "/proc/self/net/tcp");
    while ((line = strchr(line, '\n'))) {
      char address[33];
      unsigned port, state;
      if (sscanf(++line, " %*d: %32[0-9A-F]:%x %*s %x", address, &port, &state) != 3) continue;
      // Listeners come first.
      if (state != TCP_LISTEN) break;
      if (is_loopback(address) == on_loopback) printf("%s%u", count++ ? "," : "", port);
    }
  }
  putchar(']');
}

void print_listening_ports(void) {
  print_ports("ports", false);
  print_ports("loopback_ports", true);
}

void print_file_system(const char *path) {
  char type[64] = "", source[128] = "";
  for (const char *line = read_text("/proc/self/mountinfo"); line; line = strchr(line + 1, '\n')) {
    char mount_point[4096];
    const char *rest = strstr(line, " - ");
    if (rest && sscanf(line, "%*d %*d %*s %*s %4095s", mount_point) == 1 && strcmp(mount_point, path) == 0)
      sscanf(rest, " - %63[^ \"\\] %127[^ \"\\]", type, source);
  }
  if (*type) printf(",\"file_system\":\"%s on %s\"", type, source);
}
