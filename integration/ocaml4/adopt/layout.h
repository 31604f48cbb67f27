/* Checks the heap's layout before we write to it. The loader recognises a release by its symbols
 * alone, and a modified OCaml may export the same symbols but lay its heap out differently. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_LAYOUT_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_LAYOUT_H

/* Returns NULL if the heap is laid out as the OCaml headers that we were compiled with say, and
 * otherwise a message that says what differs. Writes nothing, and reads a chunk only once the
 * runtime's page table has confirmed that it is in the heap. */
const char *ta_layout_check(void);

#endif
