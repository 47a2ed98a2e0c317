// Says "healthy" to whatever is asked. The kubelet connects anew for each probe, so connections take turns.
#define _GNU_SOURCE
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "idler.h"

// Of HTTP/2 (RFC 9113), as much as one gRPC call needs.
enum { DATA = 0, HEADERS = 1, SETTINGS = 4, PING = 6 };
enum { END_STREAM = 1, ACK = 1, END_HEADERS = 4 };
enum { FRAME_HEAD_BYTES = 9, MAX_FRAME_BYTES = 16384 };

static void put_frame(FILE *out, int type, int flags, const void *stream, const void *payload,
                      size_t length) {
  unsigned char head[] = {0, length >> 8, length, type, flags};
  fwrite(head, 1, sizeof head, out);
  fwrite(stream, 1, 4, out);
  fwrite(payload, 1, length, out);
}

static void put_serving(FILE *out, const void *stream) {
  // HPACK (RFC 7541): entry 8 of its table is ":status: 200", and 31 is the name "content-type".
  static const char headers[] = "\x88\x0f\x10\020application/grpc";
  static const char trailers[] = "\0\013grpc-status\0010";
  // A HealthCheckResponse of two bytes, whose field 1 is SERVING.
  static const char message[] = {0, 0, 0, 0, 2, 0x08, 1};
  put_frame(out, HEADERS, END_HEADERS, stream, headers, sizeof headers - 1);
  put_frame(out, DATA, 0, stream, message, sizeof message);
  put_frame(out, HEADERS, END_HEADERS | END_STREAM, stream, trailers, sizeof trailers - 1);
}

static void answer_grpc(FILE *in, FILE *out) {
  static unsigned char payload[MAX_FRAME_BYTES];
  unsigned char head[FRAME_HEAD_BYTES];
  if (fread(payload, strlen("SM\r\n\r\n"), 1, in) != 1) return;
  put_frame(out, SETTINGS, 0, "\0\0\0\0", "", 0);
  while (fflush(out) == 0 && fread(head, sizeof head, 1, in) == 1) {
    size_t length = head[0] << 16 | head[1] << 8 | head[2];
    int type = head[3], flags = head[4];
    const void *stream = head + 5;
    if (length > sizeof payload || fread(payload, 1, length, in) != length) return;
    if (type == SETTINGS && !(flags & ACK)) put_frame(out, SETTINGS, ACK, stream, "", 0);
    if (type == PING && !(flags & ACK)) put_frame(out, PING, ACK, stream, payload, length);
    if (type == DATA && (flags & END_STREAM)) put_serving(out, stream);
  }
}

static void answer(FILE *in, FILE *out) {
  char line[1024];
  if (!fgets(line, sizeof line, in)) return;
  bool is_http2 = strcmp(line, "PRI * HTTP/2.0\r\n") == 0;
  while (strcmp(line, "\r\n") != 0)
    if (!fgets(line, sizeof line, in)) return;
  if (is_http2)
    answer_grpc(in, out);
  else
    fputs("HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", out);
}

void answer_probes(int port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
  setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 16)) fail("listen");
  for (;;) {
    int connection = accept(listener, NULL, NULL);
    if (connection < 0) continue;
    FILE *in = fdopen(connection, "r"), *out = fdopen(dup(connection), "w");
    if (!in || !out) fail("fdopen");
    answer(in, out);
    fclose(out);
    fclose(in);
  }
}
