#include "command/launch/preload.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/home.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/launch/environment.h"
#include "command/launch/executable.h"
#include "command/launch/plain_path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_preloaded_last(const char *loader) {
  const char *const list = getenv("LD_PRELOAD");
  const char *const colon = list == NULL ? NULL : strrchr(list, ':');
  return list != NULL && strcmp(colon == NULL ? list : colon + 1, loader) == 0;
}

bool ta_preload_leave_note(const char *folder, const char *name) {
  char *const path = ta_format("%s/%s", folder, name);
  const bool is_made = mknod(path, S_IFREG | 0600, 0) == 0;
  free(path);
  return is_made;
}

/* This command may itself be running under `treealloc run`. Our processes will answer in our folder
 * and not in that command's, so tell it that attaching has worked. */
static void answer_for_enclosing_run(void) {
  const char *const folder = getenv(ta_module_variable(TA_MODULE_TREE));
  if (folder != NULL)
    ta_preload_leave_note(folder, TA_NOTE_ATTACHED);
}

void ta_preload_request(enum ta_module module, const char *folder) {
  if (module == TA_MODULE_TREE) {
    ta_options_read(NULL); /* refuse bad options now, before they end the program */
    answer_for_enclosing_run();
  }
  char *const home = ta_home_path("lib/treealloc");
  char *const original = ta_format("%s/preload.so", home);
  if (access(original, R_OK) != 0)
    ta_fail(TA_EXIT_FAILURE, "cannot read '%s': %s; build or install treealloc again", original,
            strerror(errno));
  char *const plain = ta_plain_path(home);
  char *const loader = ta_format("%s/preload.so", plain);
  /* Ours goes last, because some libraries, such as AddressSanitizer's, must come first. */
  if (!is_preloaded_last(loader))
    ta_environment_append("LD_PRELOAD", ":", loader);
  ta_environment_set(ta_module_variable(module), folder);
  free(loader);
  free(plain);
  free(original);
  free(home);
}

static bool has_note(const char *folder, const char *name) {
  char *const path = ta_format("%s/%s", folder, name);
  const bool exists = access(path, F_OK) == 0;
  free(path);
  return exists;
}

static char *sentence(const char *name, const char *reason) {
  char *const raw = ta_format("cannot attach to '%s': %s", name, reason);
  char *const line = ta_printable(raw);
  free(raw);
  return line;
}

static char *read_refusal(const char *folder) {
  char *const path = ta_format("%s/" TA_NOTE_REFUSED, folder);
  struct ta_contents note;
  ta_contents_open(&note, path);
  free(path);
  char *line = NULL;
  if (note.bytes > 0 && note.start[note.bytes - 1] == '\0' && strlen(note.start) + 1 < note.bytes)
    line = sentence(note.start, note.start + strlen(note.start) + 1);
  ta_contents_close(&note);
  return line;
}

/* No process has left a note, so the loader never ran in an OCaml program. Looks for the cause in
 * the program's file. */
static const char *reason_for_silence(const char *path) {
  const struct ta_executable executable = ta_executable_inspect(path);
  if (executable.is_privileged)
    return "it is setuid or setgid, or has capabilities, so the system preloads nothing into it";
  if (!executable.is_readable)
    return "it cannot be read, and no OCaml runtime was found in it or in what it started";
  if (!executable.has_ocaml_runtime)
    return "it is not an OCaml program, and started none that can be attached to";
  if (!executable.is_dynamic)
    return "it is linked statically, so nothing can be preloaded into it";
  if (!executable.exports_runtime)
    return "it does not export the runtime's symbols; link it with -ccopt -Wl,-E";
  return "it did not load treealloc's preload.so, which may be for another machine or C library";
}

char *ta_preload_obstacle(const char *folder, const struct ta_program *program) {
  char *const refusal = read_refusal(folder);
  if (refusal != NULL)
    return refusal;
  if (has_note(folder, TA_NOTE_REFUSED))
    return ta_format(
        "an OCaml process was left alone, and found no room in the temporary folder to say why");
  if (has_note(folder, TA_NOTE_ATTACHED))
    return NULL;
  if (!ta_preload_leave_note(folder, TA_NOTE_ATTACHED))
    return ta_format(
        "OCaml processes could not report, because the temporary folder is full or gone: %s",
        strerror(errno));
  const char *const path = ta_program_runtime_path(program);
  return sentence(path, reason_for_silence(path));
}
