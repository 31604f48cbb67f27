/* The module of `treealloc run` for OCaml 5, on a processor for which arch/ has no folder. */
#include "integration/preload/module.h"

const char *treealloc_attach(const struct ta_attachment *attachment) {
  (void)attachment;
  return "on OCaml 5 its code would have to be patched, which treealloc does on x86-64 only; link "
         "it with the allocator instead";
}
