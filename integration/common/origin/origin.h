/* The origin check: a program that was compiled by another OCaml is refused as it starts.
 *
 * Each of our archives holds the whole runtime of the OCaml that it was built from, and another
 * compiler's code would misuse that runtime. Compiled code carries no version number, but it does
 * carry digests of the Stdlib that it was linked with. We compare those with the digests of the
 * Stdlib that we were built with, much as OCaml's own linker does. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ORIGIN_ORIGIN_H
#define TREEALLOC_INTEGRATION_COMMON_ORIGIN_ORIGIN_H

#include "integration/common/family.h"

enum { TA_DIGEST_BYTES = 16 };

/* The digests of our OCaml, which make-digests writes. The code of Sys contains the version as a
 * string, so its digest differs even between patch releases. */
extern const uint8_t ta_stdlib_interface[TA_DIGEST_BYTES], ta_stdlib_code[TA_DIGEST_BYTES],
    ta_sys_code[TA_DIGEST_BYTES];

/* Says that the program is of another OCaml, and exits with TA_EXIT_FAILURE. */
_Noreturn void ta_origin_refuse(void);

/* Calls ta_origin_refuse, unless `digest` occurs in the `bytes` of a marshalled `table`. */
void ta_origin_require(const char *table, size_t bytes, const uint8_t *digest);

/* Makes the check, and then calls caml_init_locale. The runtime's call of that function is
 * redirected here, because it comes early: before the runtime reads any of the program's tables. */
TA_SHARED void treealloc_verify_origin(void);

#endif
