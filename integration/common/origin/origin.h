/* Each archive holds the whole runtime of the OCaml that it was built from, so a program of another
 * OCaml must not start on it. Compiled code carries no version, but it does carry the digests of
 * the Stdlib that it was linked with, and those tell compilers apart as they do for OCaml's own
 * linker. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ORIGIN_ORIGIN_H
#define TREEALLOC_INTEGRATION_COMMON_ORIGIN_ORIGIN_H

#include "integration/common/family.h"

enum { TA_DIGEST_BYTES = 16 };

/* Written by make-digests. Sys holds the version's text, so it tells patch releases apart. */
extern const uint8_t ta_stdlib_interface[TA_DIGEST_BYTES], ta_stdlib_code[TA_DIGEST_BYTES],
    ta_sys_code[TA_DIGEST_BYTES];

/* Says that the program is of another OCaml, and exits with TA_EXIT_FAILURE. */
_Noreturn void ta_origin_refuse(void);

/* The same, unless the `bytes` of a marshalled `table` hold `digest`. */
void ta_origin_require(const char *table, size_t bytes, const uint8_t *digest);

/* The runtime calls this in place of caml_init_locale, before it reads anything of the program. */
TA_SHARED void treealloc_verify_origin(void);

#endif
