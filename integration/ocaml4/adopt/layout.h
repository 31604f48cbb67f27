/* A fork of OCaml may export a release's symbols and lay its heap out differently. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_LAYOUT_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_LAYOUT_H

/* Returns NULL if the heap is as our headers describe it, and otherwise what differs. Writes
 * nothing, and follows no pointer that the runtime's page table does not vouch for. */
const char *ta_layout_check(void);

#endif
