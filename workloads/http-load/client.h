// Connections to http-server. Requests are pipelined, so that sending never waits for an answer.
#pragma once

// Times are in seconds from the start of the schedule.
typedef struct Request {
  double due, sent, answered;
  // The next one on the same connection.
  struct Request *next;
} Request;

// Any failure, here and below, ends the program with a report that is not verified.
void client_connect(const char *address, int port, int count);

// Sends each request when it is due, and returns once all have the right answer.
void client_run(Request *requests, long count);
