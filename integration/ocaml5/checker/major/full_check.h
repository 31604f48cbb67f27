/* ta_full_check, of integration/common/checker/host_major.h: the major heap's invariants, and the
 * red zones and poison that the checker has put in it. It runs with the world stopped: as each
 * cycle ends, after each compaction, at exit, and as often as the option check_every asks. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_FULL_CHECK_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_FULL_CHECK_H

#endif
