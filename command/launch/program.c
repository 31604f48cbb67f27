#include "command/launch/program.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

/* 0 if the file can be run, or else the errno that execve would give. */
static int obstacle(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || eaccess(path, X_OK) != 0)
    return errno;
  return S_ISREG(status.st_mode) ? 0 : EACCES;
}

char *ta_program_search(const char *name) {
  if (*name == '\0' || strchr(name, '/') != NULL) {
    errno = obstacle(name);
    return errno == 0 ? ta_format("%s", name) : NULL;
  }
  const char *folders = getenv("PATH");
  if (folders == NULL)
    folders = "/bin:/usr/bin";
  bool denied = false;
  do {
    const int length = (int)strcspn(folders, ":");
    char *const path =
        length == 0 ? ta_format("./%s", name) : ta_format("%.*s/%s", length, folders, name);
    const int error = obstacle(path);
    if (error == 0)
      return path;
    free(path);
    denied |= error == EACCES;
    folders += length;
  } while (*folders++ != '\0');
  errno = denied ? EACCES : ENOENT;
  return NULL;
}

/* Bytecode ends with this magic string and three digits of version. */
static bool is_bytecode(const struct ta_contents *file) {
  const size_t trailer_bytes = strlen("Caml1999X000");
  return file->bytes >= trailer_bytes &&
         ta_contents_has_at(file, file->bytes - trailer_bytes, "Caml1999X");
}

/* What lies between a `prefix` that starts the file and the next `suffix`, or NULL. */
static char *header_part(const struct ta_contents *file, const char *prefix, const char *suffix) {
  const char *const end =
      ta_contents_has_at(file, 0, prefix) ? ta_contents_find(file, strlen(prefix), suffix) : NULL;
  if (end == NULL)
    return NULL;
  const char *const start = file->start + strlen(prefix);
  return ta_format("%.*s", (int)(end - start), start);
}

static char *unquote(const char *quoted) {
  wordexp_t words;
  if (wordexp(quoted, &words, WRDE_NOCMD) != 0)
    return NULL;
  char *const word = words.we_wordc == 1 ? ta_format("%s", words.we_wordv[0]) : NULL;
  wordfree(&words);
  return word;
}

static char *interpreter_name(const struct ta_contents *file) {
  /* A header either names the interpreter after #!, or is a shell script that runs it with exec.
   * OCaml 5 writes the shell's path as it found it, so that need not be /bin/sh. */
  char *const shell = header_part(file, "#!", "\n");
  char *const prefix = ta_format("#!%s\nexec ", shell == NULL ? "" : shell);
  char *const quoted = header_part(file, prefix, " \"$0\" \"$@\"\n");
  free(prefix);
  free(shell);
  if (quoted != NULL) {
    char *const name = unquote(quoted);
    free(quoted);
    return name;
  }
  char *const name = header_part(file, "#!/usr/bin/env ", "\n");
  return name != NULL ? name : header_part(file, "#!", "\n");
}

static char *find_interpreter(const struct ta_contents *file, const char *program) {
  char *const name = interpreter_name(file);
  if (name == NULL)
    return NULL;
  char *const path = ta_program_search(name);
  if (path == NULL)
    ta_fail(ta_status_of_exec_error(errno), "cannot run '%s', the interpreter of '%s': %s", name,
            program, strerror(errno));
  free(name);
  return path;
}

/* What the user is likely to have meant by a name that is not found. */
static const char *hint(const char *name) {
  if (name[strcspn(name, "=/ ")] == '=')
    return "; set variables before 'treealloc', or with env";
  if (strchr(name, '/') == NULL && obstacle(name) == 0)
    return "; it is not on PATH, so write ./ before it";
  return strchr(name, ' ') != NULL ? "; give each argument as a word of its own, or use sh -c" : "";
}

/* Whether a file with no #! line is a script. As in a shell, it is if its start has no zero byte.
 */
static bool is_text(const struct ta_contents *file) {
  enum { TESTED_BYTES = 128 };
  return file->bytes > 0 &&
         memchr(file->start, '\0', file->bytes < TESTED_BYTES ? file->bytes : TESTED_BYTES) == NULL;
}

struct ta_program ta_program_find(const char *name) {
  struct ta_program program = {.kind = TA_BINARY, .path = ta_program_search(name)};
  const int error = errno;
  if (program.path == NULL)
    ta_fail(ta_status_of_exec_error(error), "cannot run '%s': %s%s", name, strerror(error),
            error == ENOENT ? hint(name) : "");
  /* A file that can be run but not read can only be a binary. */
  struct ta_contents file;
  ta_contents_open(&file, program.path);
  if (is_bytecode(&file) && !ta_contents_has_at(&file, 0, "\177ELF")) {
    program.kind = TA_BYTECODE;
    program.interpreter = find_interpreter(&file, name);
  } else if (ta_contents_has_at(&file, 0, "#!")) {
    program.kind = TA_SCRIPT;
  } else if (is_text(&file)) {
    program.kind = TA_BARE_SCRIPT;
  }
  ta_contents_close(&file);
  return program;
}

struct ta_child ta_program_run(const struct ta_program *program, char *const *words) {
  if (program->kind != TA_BARE_SCRIPT)
    return ta_child_run(program->path, words);
  struct ta_command_line line = {0};
  ta_command_line_add(&line, _PATH_BSHELL);
  ta_command_line_add(&line, "--");
  ta_command_line_add(&line, program->path);
  ta_command_line_add_all(&line, words + 1);
  const struct ta_child child = ta_child_run(line.words[0], line.words);
  ta_command_line_free(&line);
  return child;
}

void ta_program_free(struct ta_program *program) {
  free(program->path);
  free(program->interpreter);
  *program = (struct ta_program){0};
}

const char *ta_program_runtime_path(const struct ta_program *program) {
  return program->interpreter != NULL ? program->interpreter : program->path;
}

bool ta_program_runtime_contains(const struct ta_program *program, const char *text) {
  const char *const path = ta_program_runtime_path(program);
  struct ta_contents file;
  if (!ta_contents_open(&file, path))
    ta_fail(TA_EXIT_CANNOT_RUN, "cannot read '%s': %s", path, strerror(errno));
  const bool found = ta_contents_find(&file, 0, text) != NULL;
  ta_contents_close(&file);
  return found;
}
