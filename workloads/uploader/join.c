// join PROGRAM PIECE... -- COMMAND...
//
// Puts a program together from pieces, each small enough for a ConfigMap, and then becomes COMMAND.
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void append(const char *path, FILE *program) {
  static char buffer[1 << 16];
  FILE *piece = fopen(path, "r");
  if (!piece) err(1, "%s", path);
  for (size_t count; (count = fread(buffer, 1, sizeof buffer, piece)) > 0;) fwrite(buffer, 1, count, program);
  if (ferror(piece)) err(1, "%s", path);
  fclose(piece);
}

int main(int argc, char **argv) {
  int separator = 2;
  while (separator < argc && strcmp(argv[separator], "--") != 0) separator++;
  if (separator + 1 >= argc) errx(2, "usage: join PROGRAM PIECE... -- COMMAND...");

  FILE *program = fopen(argv[1], "w");
  if (!program) err(1, "%s", argv[1]);
  for (int index = 2; index < separator; index++) append(argv[index], program);
  // Synced now, or the kernel would write it out in the middle of the trial.
  if (fflush(program) != 0 || ferror(program) || fsync(fileno(program)) != 0) err(1, "%s", argv[1]);
  if (fclose(program) != 0 || chmod(argv[1], 0755) != 0) err(1, "%s", argv[1]);

  execv(argv[separator + 1], argv + separator + 1);
  err(1, "%s", argv[separator + 1]);
}
