/* Reports of a broken invariant of the major heap, for the code that checks them. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_DAMAGE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_DAMAGE_H

#include "checker/invariants/invariants.h"

/* Reports that the word at `address`, in `block`, breaks `invariant`, and describes the block and
 * its neighbours. It returns only if the user has suppressed the finding. */
__attribute__((cold, format(printf, 4, 5))) void ta_damage_report(enum ta_invariant invariant,
                                                                  const ta_word *block,
                                                                  const ta_word *address,
                                                                  const char *format, ...);

#endif
