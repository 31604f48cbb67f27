#include "checker/restart.h"

#include "checker/folder.h"
#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/valgrind_line.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a program hands to its restarted self: LOCK:NAME, the descriptor from ta_folder_lock and its
 * argv[0]. Valgrind would replace the second with the executable's path. */
#define HANDOVER_VARIABLE "TREEALLOC_CHECK_RESTARTED"

/* Why this process cannot start again under Valgrind, or NULL. */
static const char *obstacle(void) {
  if (getauxval(AT_BASE) == 0)
    return "it is linked statically";
  if (dlsym(RTLD_DEFAULT, "__asan_init") != NULL)
    return "it has AddressSanitizer, which checks C's memory in its place; add --no-valgrind, or "
           "build it without -fsanitize=address to catch more faults in the OCaml heap";
  if (!ta_image_came_at_start())
    return "it loads OCaml as it runs; give it to `treealloc check --force` itself";
  return NULL;
}

static const char **words_for(const struct ta_valgrind_line *line, const char *executable,
                              char *const *arguments) {
  size_t count = 0;
  while (arguments[count] != NULL)
    count++;
  const char **const words = calloc(TA_VALGRIND_WORDS + count + 2, sizeof *words);
  if (words == NULL)
    ta_out_of_memory();
  const char **end = words;
  for (const char *const *word = line->words; *word != NULL; word++)
    *end++ = *word;
  *end++ = executable;
  memcpy(end, arguments, count * sizeof *arguments);
  return words;
}

/* Returns only on failure, with the reason. */
static const char *restart(const char *valgrind, const char *folder, char **argv, int lock) {
  char executable[PATH_MAX], note[PATH_MAX], *handover = NULL;
  if (argv[0] == NULL || realpath("/proc/self/exe", executable) == NULL ||
      access(executable, R_OK) != 0)
    return "its executable cannot be read";
  struct ta_valgrind_line line;
  ta_valgrind_line_make(&line, valgrind, folder, getenv(TA_DEBUGGER_VARIABLE) != NULL);
  const char **const words = words_for(&line, executable, argv + 1);
  if (asprintf(&handover, "%d:%s", lock, argv[0]) < 0 ||
      setenv(HANDOVER_VARIABLE, handover, true) != 0)
    ta_out_of_memory();
  ta_folder_plain_path(note, TA_RESTARTING_FILE);
  mknod(note, S_IFREG | S_IRUSR, 0);
  execv(valgrind, (char *const *)words);
  unlink(note);
  unsetenv(HANDOVER_VARIABLE);
  free(handover);
  free(words);
  return "Valgrind cannot be run from there";
}

/* The other side of `restart`. Returns the lock. */
static int take_over(char *handover, const char *folder, char **argv) {
  char *name = NULL, note[PATH_MAX];
  const int lock = (int)strtol(handover, &name, 10);
  if (*name == ':') {
    program_invocation_name = argv[0] = name + 1;
    program_invocation_short_name = basename(argv[0]);
  }
  unsetenv(HANDOVER_VARIABLE);
  if (folder != NULL) {
    ta_folder_plain_path(note, TA_RESTARTING_FILE);
    unlink(note);
  }
  return lock;
}

static bool has_log(void) {
  char path[PATH_MAX];
  ta_folder_plain_path(path, TA_LOG_FILE);
  return access(path, F_OK) == 0;
}

void ta_restart_or_join(const char *folder, char **argv) {
  char *const handover = secure_getenv(HANDOVER_VARIABLE);
  const char *const valgrind = folder == NULL ? NULL : getenv(TA_VALGRIND_VARIABLE);
  const int lock = handover != NULL ? take_over(handover, folder, argv) : ta_folder_lock();
  ta_memcheck_start(folder != NULL && (handover != NULL || has_log()));
  const char *reason = NULL;
  if (valgrind != NULL && ta_memcheck_mode == TA_MEMCHECK_OFF) {
    reason = handover != NULL ? "the valgrind on PATH ran it without Memcheck" : obstacle();
    if (reason == NULL)
      reason = restart(valgrind, folder, argv, lock);
  }
  ta_folder_start(lock);
  if (reason != NULL)
    ta_folder_warn("Valgrind was not used for '%s', because %s", program_invocation_short_name,
                   reason);
  if (folder != NULL && ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    ta_folder_warn("'%s' ran under a Valgrind of its own, whose errors are not collected; start it "
                   "without one",
                   program_invocation_short_name);
}
