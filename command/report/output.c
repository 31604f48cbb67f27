#include "command/report/output.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void complain(const struct ta_output *output, const char *cause) {
  ta_warn("cannot write the %s file '%s': %s", output->option, output->name, cause);
}

static _Noreturn void refuse(const struct ta_output *output, const char *cause) {
  complain(output, cause);
  exit(TA_EXIT_FAILURE);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The inherited descriptor that the output stands for, or -1. Writing through it puts the document
 * after what the program printed, where opening the name again would overwrite that. */
static int inherited_descriptor(const struct ta_output *output) {
  if (strcmp(output->name, "-") == 0)
    return STDOUT_FILENO;
  if (output->existed && strncmp(output->name, "/dev/fd/", strlen("/dev/fd/")) == 0)
    return (int)strtol(output->name + strlen("/dev/fd/"), NULL, 10);
  for (int descriptor = STDOUT_FILENO; output->existed && descriptor <= STDERR_FILENO;
       descriptor++) {
    struct stat stream;
    if (fstat(descriptor, &stream) == 0 && is_same_file(&stream, &output->identity))
      return descriptor;
  }
  return -1;
}

/* Opens the file as the shell's > would, but without truncating it, so that the kernel itself says
 * whether it can be written. A file that this creates is removed again. */
static void prepare(struct ta_output *output) {
  const int inherited = inherited_descriptor(output);
  output->descriptor = inherited >= 0
                           ? fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                           : open(output->name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
  if (output->descriptor < 0 || fstat(output->descriptor, &output->identity) != 0)
    refuse(output, strerror(errno));
  if ((fcntl(output->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
    refuse(output, "it is open for reading only");
  if (inherited >= 0 || !S_ISREG(output->identity.st_mode)) {
    output->existed = true;
    if (S_ISCHR(output->identity.st_mode) && !isatty(output->descriptor) &&
        write(output->descriptor, "", 0) < 0)
      refuse(output, strerror(errno));
    return;
  }
  close(output->descriptor);
  output->path = realpath(output->name, NULL);
  if (output->path == NULL)
    refuse(output, strerror(errno));
  if (!output->existed)
    unlink(output->path);
}

static bool collide(const struct ta_output *a, const struct ta_output *b) {
  if (a->path != NULL && b->path != NULL && strcmp(a->path, b->path) == 0)
    return true;
  return a->existed && b->existed && is_same_file(&a->identity, &b->identity) &&
         !S_ISCHR(a->identity.st_mode);
}

static bool is_named_by(const struct ta_output *output, const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && is_same_file(&status, &output->identity);
}

static bool holds_a_program(const char *path) {
  struct ta_contents file;
  ta_contents_open(&file, path);
  const bool found = ta_contents_has_at(&file, 0, "\177ELF") || ta_contents_has_at(&file, 0, "#!");
  ta_contents_close(&file);
  return found;
}

/* If the user forgets the file's name, as in `--json ./prog input`, the option takes the next word
 * for it. Refuses to overwrite what looks like such a file. */
static void refuse_if_precious(const struct ta_output *output, const char *program_path,
                               char *const *words) {
  if (!output->existed || !S_ISREG(output->identity.st_mode) || inherited_descriptor(output) >= 0)
    return;
  if (is_named_by(output, program_path))
    refuse(output, "it is the program itself");
  if (holds_a_program(output->name))
    refuse(output, "it is a program; the option needs a file name of its own");
  while (*++words != NULL)
    if (is_named_by(output, *words))
      refuse(output, "it is also an argument of the program");
  if (is_named_by(output, "/dev/stdin"))
    refuse(output, "it is also the program's standard input");
}

void ta_outputs_prepare(struct ta_output *outputs, size_t count, const char *program_path,
                        char *const *words) {
  for (struct ta_output *output = outputs; output < outputs + count; output++) {
    if (output->name == NULL)
      continue;
    output->existed = stat(output->name, &output->identity) == 0;
    refuse_if_precious(output, program_path, words);
    prepare(output);
    for (const struct ta_output *other = outputs; other < output; other++)
      if (other->name != NULL && collide(output, other))
        refuse(output, ta_format("%s names the same file", other->option));
  }
}

/* This function and the next two return 0 or an errno. This one also closes the descriptor. */
static int print_into(int descriptor, const struct ta_output *output, const json_t *document) {
  FILE *const stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (stream == NULL)
    return errno;
  output->print(stream, document);
  const int error = fflush(stream) != 0 || ferror(stream) ? errno : 0;
  return fclose(stream) != 0 ? errno : error;
}

static int replace_file(const struct ta_output *output, const json_t *document) {
  const int folder_length = (int)(strrchr(output->path, '/') - output->path);
  char *const temporary = ta_format("%.*s/.treealloc-XXXXXX", folder_length, output->path);
  const int descriptor = mkostemp(temporary, O_CLOEXEC);
  int error = errno;
  if (descriptor >= 0) {
    const struct stat *const old = &output->identity;
    /* Only root may give a file away, and some file systems have no modes: neither is a failure. */
    (void)!fchown(descriptor, old->st_uid, old->st_gid);
    fchmod(descriptor, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    error = print_into(descriptor, output, document);
    if (error == 0 && rename(temporary, output->path) != 0)
      error = errno;
    if (error != 0)
      unlink(temporary);
  }
  free(temporary);
  return error;
}

static int write_output(const struct ta_output *output, const json_t *document) {
  if (output->path == NULL)
    return print_into(output->descriptor, output, document);
  const int error = replace_file(output, document);
  /* A writable file in a folder that is not, or one mounted by itself, cannot be replaced. */
  if (error == EACCES || error == EPERM || error == EBUSY || error == EROFS)
    return print_into(open(output->path, O_WRONLY | O_TRUNC | O_CLOEXEC), output, document);
  return error;
}

bool ta_outputs_write(struct ta_output *outputs, size_t count, const json_t *document) {
  const sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_size = signal(SIGXFSZ, SIG_IGN);
  bool written = true;
  fflush(stdout);
  for (struct ta_output *output = outputs; output < outputs + count; output++) {
    const int error = output->name == NULL ? 0 : write_output(output, document);
    if (error != 0) {
      complain(output, strerror(error));
      written = false;
    }
    free(output->path);
    output->path = NULL;
  }
  signal(SIGPIPE, on_pipe);
  signal(SIGXFSZ, on_size);
  return written;
}

void ta_print_json(FILE *stream, const json_t *document) {
  json_dumpf(document, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(TA_JSON_DIGITS));
  fputc('\n', stream);
}
