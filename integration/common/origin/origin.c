#include "integration/common/origin/origin.h"

#include "alloc/options/options.h"
#include "integration/common/origin/foreign.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CURE                                                                                       \
  "Build treealloc again, with ./configure --with-ocaml=OCAMLOPT for this program's OCaml."

/* Another OCaml's program may not even link, because it needs a symbol that this runtime lacks. GNU
 * ld prints the section .gnu.warning.SYMBOL when SYMBOL is used, which lets us explain that error.
 */
#define EXPLAIN(symbol)                                                                            \
  __attribute__((used, section(".gnu.warning." #symbol))) static const char lacks_##symbol[] =     \
      "treealloc: this runtime was built for OCaml " OCAML_VERSION_STRING ", and " #symbol         \
      " belongs to another OCaml. " CURE;
TA_EACH_MISSING_SYMBOL(EXPLAIN)

void ta_origin_refuse(void) {
  fputs("treealloc: this program was compiled by another OCaml than the " OCAML_VERSION_STRING
        " that its runtime was built for.\n" CURE "\n",
        stderr);
  exit(TA_EXIT_FAILURE);
}

void ta_origin_require(const char *table, size_t bytes, const uint8_t *digest) {
  if (memmem(table, bytes, digest, TA_DIGEST_BYTES) == NULL)
    ta_origin_refuse();
}
