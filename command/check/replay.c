#include "command/check/replay.h"

#include "command/base/terminal.h"
#include "command/launch/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *ta_pasteable_word(const char *text) {
  char *const shown = ta_printable(text);
  const bool is_shown_truly = strcmp(shown, text) == 0;
  free(shown);
  if (is_shown_truly)
    return ta_shell_word(text);
  char *const escaped = ta_escape(text, "\\'", "\\");
  char *const inside = ta_printable(escaped);
  char *const word = ta_format("$'%s'", inside);
  free(inside);
  free(escaped);
  return word;
}

/* Appends `prefix` and the word, unless that is NULL. */
static void add_word(char **line, const char *prefix, const char *text) {
  if (text == NULL)
    return;
  char *const word = ta_pasteable_word(text);
  ta_append(line, " ", prefix);
  ta_append(line, "", word);
  free(word);
}

/* The plain name if that finds this command, because a line may be pasted on another machine. */
static const char *own_name(void) {
  struct stat own, found;
  char *const path = ta_program_search("treealloc");
  const bool is_on_path = path != NULL && stat(path, &found) == 0 &&
                          stat("/proc/self/exe", &own) == 0 && own.st_dev == found.st_dev &&
                          own.st_ino == found.st_ino;
  free(path);
  return is_on_path ? "treealloc" : program_invocation_name;
}

char *ta_replay_line(const struct ta_request *request, const char *seed, bool builds) {
  char *line = NULL;
  if (builds) {
    add_word(&line, "OCAMLPARAM=", getenv("OCAMLPARAM"));
    add_word(&line, "DUNE_CACHE=", getenv("DUNE_CACHE"));
    add_word(&line, "DUNE_BUILD_DIR=", getenv("DUNE_BUILD_DIR"));
  }
  add_word(&line, "OCAMLRUNPARAM=", getenv("OCAMLRUNPARAM"));
  add_word(&line, "CAMLRUNPARAM=", getenv("CAMLRUNPARAM"));
  add_word(&line, "TREEALLOC_OPTIONS=", request->inherited_options);
  add_word(&line, "", own_name());
  add_word(&line, "", "check");
  add_word(&line, "", request->no_valgrind ? "--no-valgrind" : NULL);
  add_word(&line, "", request->keep_going ? "--keep-going" : NULL);
  add_word(&line, "", request->force ? "--force" : NULL);
  for (size_t i = 0; i < request->patterns.count; i++)
    add_word(&line, "--suppress ", request->patterns.words[i]);
  add_word(&line, "--stress --seed ", seed);
  add_word(&line, "", "--");
  for (char *const *word = request->words; *word != NULL; word++)
    add_word(&line, "", *word);
  return line;
}
