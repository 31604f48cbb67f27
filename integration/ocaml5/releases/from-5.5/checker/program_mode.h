/* Lets ocamlrun_tree_check run a bytecode file that is named on its command line.
 *
 * From 5.5 on, caml_byte_program_mode tells the runtime where to look for its bytecode. ocamlc sets
 * it to APPENDED both for -custom and for -make-runtime, with which our interpreter is linked. An
 * interpreter has no bytecode appended to it, so it would fail before it read its arguments. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_5_CHECKER_PROGRAM_MODE_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_5_CHECKER_PROGRAM_MODE_H

#include "integration/common/family.h"

/* startup_byt.o reads this in place of caml_byte_program_mode. It is the same, except that it is
 * STANDARD in an executable that has no bytecode appended. */
extern TA_SHARED enum caml_byte_program_mode treealloc_checker_program_mode;

#endif
