/* treealloc link. OCaml runs this as its C linker, when given -cc "treealloc link". It replaces the
 * stock runtime among the linker's arguments by ours, and runs the command that OCaml would have
 * run. This exists for dune: a dune file needs an extra rule to use the output of `treealloc
 * flags`, but it can name a linker in one line. */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/flags/runtimes.h"
#include "command/subcommands.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char help[] =
    "Usage: ocamlopt -cc \"treealloc link [--check]\" ...\n\n"
    "Links as ocamlopt or ocamlc would, but with treealloc's runtime. In a dune file:\n\n"
    "  (link_flags (:standard -cc \"treealloc link\"))\n\n"
    "  --check     link the checking runtime, for 'treealloc check'\n"
    "  -h, --help  print this and exit\n\n"
    "Bytecode without -custom has no runtime linked in: run it with ocamlrun_tree.";

/* The replacement of the runtime, as it goes through the linker's arguments. */
struct swap {
  const char *folder;  /* of our archives */
  const char *variant; /* the one to link; NULL leaves the runtime as it is */
  bool found;          /* some argument has named a runtime */
};

static bool matches(const char *pattern, const char *word) {
  return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

/* The archive to link in the place of `word`, from malloc, or NULL to keep that. */
static char *swap_word(struct swap *swap, const char *word) {
  const bool native = matches("libasmrun*.a", basename(word));
  if (!native && !matches("-lcamlrun*", word))
    return NULL;
  swap->found = true;
  const char *const asked = basename(word);
  /* A program that asks for the checker, as by OCAMLPARAM, keeps it. */
  if (matches("*run_tree_check*", asked))
    swap->variant = "_tree_check";
  if (swap->variant == NULL)
    return NULL;
  if (!matches("*run?(_tree|_tree_check)?(_pic)?(.a)", asked))
    ta_fail(TA_EXIT_FAILURE,
            "the program asks for another runtime, %s\nLeave out either its -runtime-variant or "
            "-cc \"treealloc link\".",
            asked);
  const bool pic = matches("*_pic?(.a)", asked);
  char *const name =
      ta_format("lib%srun%s%s.a", native ? "asm" : "caml", swap->variant, pic ? "_pic" : "");
  char *const archive = ta_runtimes_file(swap->folder, name);
  free(name);
  return archive;
}

/* Writes a line of an @FILE to the descriptor `copy`, with our archive if it names the runtime. */
static void copy_line(struct swap *swap, const char *line, int copy) {
  char *const word = ta_format("%.*s", (int)strlen(line) - 3, line + 1);
  char *const archive = matches("'*'\n", line) ? swap_word(swap, word) : NULL;
  char *const quoted = archive == NULL ? NULL : ta_escape(archive, "\\\"", "\\");
  if ((quoted == NULL ? dprintf(copy, "%s", line) : dprintf(copy, "\"%s\"\n", quoted)) < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot copy the list of files to link: %s", strerror(errno));
  free(quoted);
  free(archive);
  free(word);
}

/* OCaml passes a long list of files as @FILE, with one to a line, in single quotes. Returns the
 * word for a copy with our runtime, from malloc, or NULL if there is no such file. */
static char *swap_list(struct swap *swap, const char *path) {
  FILE *const list = fopen(path, "r");
  if (list == NULL)
    return NULL;
  const int copy = memfd_create("files", 0);
  char *line = NULL;
  for (size_t bytes = 0; getline(&line, &bytes, list) > 0;)
    copy_line(swap, line, copy);
  free(line);
  fclose(list);
  return ta_format("@/proc/self/fd/%d", copy);
}

/* Our options come first, and all but -h have two dashes. The other words are for the linker. */
static bool is_our_option(const char *word) {
  return word != NULL && (matches("--*", word) || strcmp(word, "-h") == 0);
}

int ta_link_main(int argc, char **argv) {
  enum { CHECK = 1 };
  static const struct option options[] = {
      {"check", no_argument, NULL, CHECK}, {"help", no_argument, NULL, TA_OPTION_HELP}, {0}};
  bool check = false;
  while (is_our_option(argv[optind])) {
    const int option = ta_next_option(argc, argv, options);
    if (option == TA_OPTION_HELP) {
      puts(help);
      return 0;
    }
    check |= option == CHECK;
  }

  struct swap swap = {.folder = ta_runtimes_folder(), .variant = check ? "_tree_check" : "_tree"};
  /* This is no error, so that one dune file serves releases with and without our allocator. */
  if (!check && ta_runtimes_left_out(swap.folder, "_tree"))
    swap.variant = NULL;
  struct ta_command_line line = {0};
  ta_command_line_add(&line, ta_runtimes_file(swap.folder, TA_LINKER));
  bool compiling = false;
  bool library = false;
  for (int i = optind; i < argc; i++) {
    char *const ours = *argv[i] == '@' ? swap_list(&swap, argv[i] + 1) : swap_word(&swap, argv[i]);
    ta_command_line_add(&line, ours == NULL ? argv[i] : ours);
    free(ours);
    /* OCaml also runs -cc to compile C files. And it does not pass -shared to a -cc command, so
     * only the output's name shows that a shared object is wanted. */
    compiling |= strcmp(argv[i], "-c") == 0;
    library |= strcmp(argv[i - 1], "-o") == 0 && matches("*.so", argv[i]);
  }
  if (!swap.found && !compiling)
    ta_fail(TA_EXIT_FAILURE,
            "found no OCaml runtime among the files to link; see 'treealloc link --help'");
  if (library)
    ta_command_line_add(&line, "-shared");
  if (swap.variant == NULL && swap.found)
    ta_warn("this build has no allocator for this release, so OCaml keeps its own allocator");
  execv(line.words[0], line.words);
  ta_fail(ta_status_of_exec_error(errno), "cannot run %s: %s", line.words[0], strerror(errno));
}
