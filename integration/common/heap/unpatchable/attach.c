/* The module of `treealloc heap`, on a processor for which the patcher has no folder in arch/. */
#include "integration/preload/module.h"

const char *treealloc_attach(const struct ta_attachment *attachment) {
  (void)attachment;
  return "'treealloc heap' has to patch its runtime's code, which it does on x86-64 only";
}
