/* usage: PROGRAM [--steps] [FILE...]
 *
 * Runs each FILE, or standard input, as a program for the OCaml runtime. Each gets a new process
 * and a new runtime, so that a failure depends on one input alone. */
#include "fuzz/program/host.h"

#include <caml/callback.h>
#include <caml/printexc.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_SIGNAL = 128, SETTING_BYTES = 128 };

/* The executable's name is the first string in the heap. If it varied, so would the place of every
 * later block, and a replay would not repeat what the fuzzer saw. */
char *__wrap_caml_executable_name(void);
char *__wrap_caml_executable_name(void) {
  return NULL;
}

static _Noreturn void give_up(const char *subject) {
  fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, subject, strerror(errno));
  exit(EXIT_USAGE);
}

static void set_variable(const char *name, const char *text) {
  if (setenv(name, text, 1) != 0)
    give_up(name);
  if (host.shows_steps)
    printf("%s=%s\n", name, text);
}

/* The heaps start small, so that a few steps fill them. Automatic compaction is off until a step
 * turns it on: in heaps this empty it would follow every cycle, and no hole would last. */
static void configure_runtime(unsigned bits) {
  char text[SETTING_BYTES];
  snprintf(text, sizeof text, "s=4k,h=%uk,O=1000000", 32U << (bits >> 3 & 3));
  set_variable("OCAMLRUNPARAM", text);
  snprintf(text, sizeof text,
           "huge_pages=%u,release=%u,brisk_marking=%u,quarantine_mb=%u,check_every=%u", bits & 1,
           ~bits >> 1 & 1, ~bits >> 2 & 1, bits >> 5 & 1, bits >> 6);
  set_variable("TREEALLOC_OPTIONS", text);
}

static _Noreturn void run(FILE *file, const char *name) {
  host.input_bytes = fread(host.input, 1, sizeof host.input, file);
  if (ferror(file))
    give_up(name);
  configure_runtime(host.input[0]);
  static char program[] = "./program";
  static char *arguments[] = {program, NULL};
  const value result = caml_startup_exn(arguments);
  if (Is_exception_result(result))
    host_fault(caml_format_exception(Extract_exception(result)));
  exit(EXIT_SUCCESS);
}

static int run_in_child(const char *path) {
  const pid_t child = fork();
  if (child == 0) {
    FILE *file = fopen(path, "rb");
    if (file == NULL)
      give_up(path);
    run(file, path);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    give_up(path);
  return WIFSIGNALED(status) ? EXIT_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int count, char **arguments) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  host.shows_steps = count > 1 && strcmp(arguments[1], "--steps") == 0;
  const int first = host.shows_steps ? 2 : 1;
  if (first == count)
    run(stdin, "standard input");
  for (int i = first; i < count; i++) {
    const int status = run_in_child(arguments[i]);
    if (status != 0) {
      fprintf(stderr, "%s fails with status %d\n", arguments[i], status);
      return status;
    }
  }
  return 0;
}
