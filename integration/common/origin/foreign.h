/* TA_EACH_MISSING_SYMBOL lists symbols that this release's runtime lacks, and that programs of
 * other releases refer to. One is enough for each other release and kind of code, native or
 * bytecode; none is needed where the link succeeds. tests/matrix/crossing.bats shows when a new
 * release needs one. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ORIGIN_FOREIGN_H
#define TREEALLOC_INTEGRATION_COMMON_ORIGIN_FOREIGN_H

#include <caml/version.h>

#if OCAML_VERSION < 41400
#define TA_EACH_MISSING_SYMBOL(DO)                                                                 \
  DO(caml_ml_is_buffered) DO(caml_atomic_cas) DO(caml_atomic_cas_field)
#elif OCAML_VERSION < 50000
#define TA_EACH_MISSING_SYMBOL(DO) DO(caml_atomic_cas) DO(caml_atomic_cas_field)
#elif OCAML_VERSION < 50400
#define TA_EACH_MISSING_SYMBOL(DO) DO(caml_sys_const_naked_pointers_checked) DO(caml_ml_gc_ramp_up)
#elif OCAML_VERSION < 50500
#define TA_EACH_MISSING_SYMBOL(DO)                                                                 \
  DO(caml_sys_const_naked_pointers_checked) DO(caml_alloc_dummy_function) DO(caml_domain_count)
#else
#define TA_EACH_MISSING_SYMBOL(DO) DO(caml_sys_const_naked_pointers_checked)
#endif

#endif
