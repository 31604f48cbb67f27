/* The constants that integration/common/arch/machine.h asks of x86-64. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_SIZES_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_SIZES_H

enum { TA_ARGUMENT_REGISTERS = 6, TA_CALL_BYTES = 5, TA_RETURN_SLOT_OFFSET = -8 };

#endif
