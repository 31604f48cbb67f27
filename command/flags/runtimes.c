#include "command/flags/runtimes.h"

#include "command/base/failure.h"
#include "command/base/home.h"
#include "command/base/text.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An installed lib/ has a folder for each release. The lib/ of a build holds the files itself. */
static bool is_installed(const char *folder) {
  char *const literal = ta_escape(folder, "\\*?[", "\\");
  char *const pattern = ta_format("%s/treealloc/ocaml-*/" TA_LINKER, literal);
  glob_t matches;
  const bool found = glob(pattern, GLOB_NOSORT, NULL, &matches) == 0;
  globfree(&matches);
  free(pattern);
  free(literal);
  return found;
}

char *ta_runtimes_folder(void) {
  char *const folder = ta_home_path("lib");
  if (!is_installed(folder))
    return folder;
  char major[8];
  char minor[8];
  FILE *compiler = popen("ocamlopt -version", "r"); // NOLINT(cert-env33-c)
  if (compiler == NULL || fscanf(compiler, "%7[0-9].%7[0-9]", major, minor) != 2)
    ta_fail(TA_EXIT_FAILURE, "cannot tell which OCaml to link for: put its ocamlopt on PATH");
  pclose(compiler);
  char *const release = ta_format("%s/treealloc/ocaml-%s.%s", folder, major, minor);
  if (access(release, F_OK) != 0)
    ta_fail(TA_EXIT_FAILURE,
            "it is not installed for OCaml %s.%s, the ocamlopt on PATH\nConfigure, build and "
            "install it with that OCaml too.",
            major, minor);
  free(folder);
  return release;
}

static bool has(const char *folder, const char *name) {
  char *const path = ta_format("%s/%s", folder, name);
  const bool found = access(path, F_OK) == 0;
  free(path);
  return found;
}

/* Older versions of treealloc installed no list of variants. There, a folder that has the linker's
 * script is whole, so a variant whose archive is missing was not built. */
static bool was_left_out_of_unlisted(const char *folder, const char *variant) {
  char *const archive = ta_format("libasmrun%s.a", variant);
  const bool left_out = has(folder, TA_LINKER) && !has(folder, archive);
  free(archive);
  return left_out;
}

bool ta_runtimes_left_out(const char *folder, const char *variant) {
  char *const path = ta_format("%s/variants", folder);
  FILE *const list = fopen(path, "r");
  free(path);
  if (list == NULL)
    return was_left_out_of_unlisted(folder, variant);
  bool listed = false;
  for (char word[32]; fscanf(list, "%31s", word) == 1;)
    listed |= strcmp(word, variant) == 0;
  fclose(list);
  return !listed;
}

char *ta_runtimes_file(const char *folder, const char *name) {
  if (strstr(name, "_tree_check") != NULL && ta_runtimes_left_out(folder, "_tree_check"))
    ta_fail(TA_EXIT_FAILURE, "there is no %s in %s\nThe checker is built for x86-64 only.", name,
            folder);
  char *const path = ta_format("%s/%s", folder, name);
  if (access(path, R_OK) != 0)
    ta_fail(TA_EXIT_FAILURE,
            "cannot read %s: %s\nKeep the command in the bin/ beside its lib/, "
            "and link to it instead of copying it.",
            path, strerror(errno));
  return path;
}
