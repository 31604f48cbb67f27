/* What patching a program's code needs to know of the processor. arch/ has a folder for each that
 * is known. For the others the module is built from unpatchable/ alone. */
#ifndef TREEALLOC_INTEGRATION_COMMON_PATCH_MACHINE_H
#define TREEALLOC_INTEGRATION_COMMON_PATCH_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TA_FAR_JUMP_BYTES = 16 };

/* How far a direct call or jump reaches. */
extern const size_t ta_branch_reach_bytes;

/* Visits, in address order, each direct call or jump within [start, end) that leads to
 * an address in [low, high). It goes by bytes alone, so the visitor must want exact targets: a
 * chance match of one is not to be feared. */
void ta_find_branches(uint8_t *start, const uint8_t *end, uintptr_t low, uintptr_t high,
                      void (*visit)(uint8_t *branch, void *context), void *context);

const uint8_t *ta_branch_end(const uint8_t *branch);
uintptr_t ta_branch_target(const uint8_t *branch);
void ta_branch_retarget(uint8_t *branch, const uint8_t *target);

/* How many bytes of a function ta_write_entry_jump needs. */
size_t ta_entry_jump_bytes(const uint8_t *function);

/* False only if the function is sure to have that many bytes. */
bool ta_may_end_within_entry_jump(const uint8_t *function);

/* Makes a function go straight on to a `target` within reach. */
void ta_write_entry_jump(uint8_t *function, const uint8_t *target);

/* Writes TA_FAR_JUMP_BYTES of code that jump to any address, and keep all arguments. */
void ta_write_far_jump(uint8_t *place, uintptr_t target);

#endif
