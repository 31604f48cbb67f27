/* Stands between OCaml 4's sweeper and the allocator, to keep red zones and quarantined blocks from
 * being freed.
 *
 * Both are white, so the sweeper takes them for dead in every cycle and passes them to the
 * allocator's merge_block, which frees all the white blocks that follow, up to a `limit`. We take
 * that call, and pass on only the rows that may be freed, each with its end as the limit. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_SWEEP_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_SWEEP_H

/* Puts our functions in the runtime's pointers caml_fl_p_*, in front of the allocator's. Call it
 * again after each change of allocation policy, which overwrites those pointers. */
void ta_sweep_interpose(void);

#endif
