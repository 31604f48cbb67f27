/* Works together with AddressSanitizer, if the program's stubs were compiled with it. That tool
 * checks C's own memory, and the checker the OCaml heap. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_SANITIZER_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_SANITIZER_H

/* Makes each error of AddressSanitizer's a finding, and turns off its two checks that cannot work
 * beside ours. It does nothing in a program without that tool. Call it once, before main. */
void ta_sanitizer_start(void);

#endif
