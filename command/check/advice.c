#include "command/check/advice.h"

#include "command/base/home.h"
#include "command/base/text.h"

#include <stdlib.h>
#include <string.h>

char *ta_advice_for(const struct ta_program *program, const char *name, bool holds_checker) {
  if (holds_checker)
    return ta_format(
        "'%s' did not start its checker. If an older treealloc linked it, link it again.", name);
  if (strcmp(ta_file_name(name), "dune") == 0)
    return ta_format(
        "Either dune ran no test, because it holds them to be up to date, or the tests were not\n"
        "linked with _tree_check. Give dune --force, after setting these:\n"
        "  export OCAMLPARAM=\"$(treealloc flags --check --ocamlparam)\"\n"
        "  export DUNE_BUILD_DIR=_check DUNE_CACHE=disabled\n"
        "If dune has used that folder without OCAMLPARAM, remove it first.");
  if (program->kind == TA_SCRIPT || program->kind == TA_BARE_SCRIPT)
    return ta_format("'%s' is a script, and started no program that was linked with _tree_check.\n"
                     "Link those with the flags that 'treealloc flags --check' prints.",
                     name);
  char *text =
      ta_format("'%s' was not linked with _tree_check, nor was any program that it started.\n"
                "Link again with the flags that 'treealloc flags --check' prints.",
                name);
  if (program->kind == TA_BYTECODE) {
    char *const path = ta_home_path("bin/ocamlrun_tree_check");
    char *const interpreter = ta_shell_word(path), *const file = ta_shell_word(program->path);
    ta_append(&text, "\nOr, as it is bytecode, run: treealloc check -- ", interpreter);
    ta_append(&text, " ", file);
    free(file);
    free(interpreter);
    free(path);
  }
  return text;
}
