/* What a copy needs to read in ocamlopt's machine code. arch/ has it for each processor that
 * the patcher knows. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_CODE_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Calls `visit` for each instruction in [start, end) that reads or sets a field of a module. */
void ta_code_each_access(const uint8_t *start, const uint8_t *end,
                         void (*visit)(const uint8_t *code, uintptr_t slot, bool is_store));

/* If `code` may be the test of an inline allocation, the address to which its call of the collector
 * returns; or else 0. That address may be any number, and is not to be read. */
uintptr_t ta_code_allocation_return(const uint8_t *code);

/* If the instruction `store` stores a block that the allocation at `code` has made, the distance in
 * bytes from that allocation's start to the block; or else 0. */
size_t ta_code_stored_offset(const uint8_t *code, const uint8_t *store);

/* The target of the call that returns to `code`, or 0 if that is no direct call. */
uintptr_t ta_code_callee(const uint8_t *code);

#endif
