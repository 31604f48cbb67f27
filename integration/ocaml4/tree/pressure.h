/* How much the memory outside the heap, such as a bigarray's, speeds the collector up.
 *
 * The runtime runs a cycle whenever custom blocks have taken a share of the heap's size. A heap
 * that has given chunks back would so run more cycles than the stock one, which keeps them. The
 * share is therefore taken of the size that the stock heap would have.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_PRESSURE_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_PRESSURE_H

/* Chunks are about to go back that the stock heap would keep. */
void ta_pressure_before_shrinking(void);

/* An incremental cycle has just ended. */
void ta_pressure_after_cycle(void);

void ta_pressure_after_compaction(void);

#endif
