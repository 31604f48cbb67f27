/* The module of `treealloc run` for OCaml 5: whether a program's heap may be replaced. The loader
 * calls it before main, so the runtime has no heap yet, and the stock one never comes to exist. */
#include "alloc/options/options.h"
#include "integration/common/patch/patch.h"
#include "integration/ocaml5/runtime.h"
#include "integration/preload/module.h"

#include <dlfcn.h>

TA_SHARED value caml_sys_const_max_wosize(value unit);

/* The checker has the second symbol over either allocator. */
static bool has_our_runtime(void *program) {
  return dlsym(program, "treealloc_world") != NULL ||
         dlsym(program, "treealloc_check_marker") != NULL;
}

const char *treealloc_attach(const struct ta_attachment *attachment) {
  (void)attachment;
  /* Unlike RTLD_DEFAULT, this handle does not search the module, which has many of the same names.
   */
  void *const program = dlopen(NULL, RTLD_NOW);
  if (has_our_runtime(program))
    return NULL;
  ta_options_read(NULL); /* so that a bad option is named even if we do not attach */
  if (atomic_load(&caml_num_domains_running) != 0)
    return "its runtime was started by a library's constructor, before treealloc could attach";
  if (dlsym(program, "__tsan_init") != NULL)
    return "it is built with ThreadSanitizer";
  if ((mlsize_t)Long_val(caml_sys_const_max_wosize(Val_unit)) != Max_wosize)
    return "its OCaml was configured with reserved bits in each header";
  return ta_patch_runtime(program);
}
