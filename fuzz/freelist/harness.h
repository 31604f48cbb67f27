/* The harness reads its input as steps of a runtime's life, takes them through the allocator's real
 * entry points, and compares the heap with the model after each.
 *
 *   steps.c, requests.c, promotion.c   what a program does
 *   collector.c                        a stand-in for the runtime's globals and major collector
 *   system.c                           the memory below, which can be told to refuse
 *   subjects/                          the allocator under test: the tree, or best-fit
 */
#ifndef TREEALLOC_FUZZ_FREELIST_HARNESS_H
#define TREEALLOC_FUZZ_FREELIST_HARNESS_H

#include "fuzz/driver/driver.h"
#include "fuzz/model/pages.h"
#include "integration/ocaml4/runtime.h"

extern struct model model;
extern struct model_pages model_pages;

/* Compares the heap with the model. Returns false once the input has used up its budget of checks;
 * the caller then takes no more steps. */
bool harness_check(void);

#endif
