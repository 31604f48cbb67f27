/* The full check of OCaml 4's major heap. full_check.c defines ta_full_check, which
 * integration/common/checker/host_major.h declares.
 *
 * It describes the runtime's chunks to checker/invariants/, and checks the guards of blocks and the
 * fields that point out of the major heap. It runs at the start of each sweep, after each
 * compaction, at exit, and as often as the option check_every asks. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_FULL_CHECK_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_FULL_CHECK_H

#endif
