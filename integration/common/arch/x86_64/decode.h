/* The lengths of x86-64's instructions, as far as ocamlopt emits them. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_DECODE_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_DECODE_H

#include <stddef.h>
#include <stdint.h>

/* The length of the instruction at `start`, or 0 if it is none that ocamlopt emits. */
size_t ta_instruction_bytes(const uint8_t *start);

#endif
