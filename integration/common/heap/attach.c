/* The start and the end of a process under `treealloc heap`. */
#include "integration/common/heap/adapter.h"
#include "integration/common/patch/patch.h"
#include "integration/preload/module.h"
#include "timer/heap/schedule.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TA_SHARED value caml_sys_const_max_wosize(value unit);
TA_SHARED void treealloc_shutdown(void);

static void after_fork(void) {
  ta_samples_after_fork();
  ta_schedule_after_fork();
}

static void take_last_snapshot(void) {
  ta_schedule_exit(ta_heap_stacks_at_exit());
}

/* With OCAMLRUNPARAM=c, the heap is gone by the time that atexit's handlers run. */
void treealloc_shutdown(void) {
  take_last_snapshot();
  caml_shutdown();
}

const char *treealloc_attach(const struct ta_attachment *attachment) {
  static char no_file[256];
  void *const program = dlopen(NULL, RTLD_NOW);
  if (dlsym(program, "treealloc_check_marker") != NULL)
    return "it is linked with the checker, which moves blocks unseen; use a build without it";
  if (dlsym(program, "__tsan_init") != NULL)
    return "it is built with ThreadSanitizer";
  if ((mlsize_t)Long_val(caml_sys_const_max_wosize(Val_unit)) != Max_wosize)
    return "its OCaml was configured with reserved bits in each header";
  const char *const reason = ta_patch_runtime(program);
  if (reason != NULL)
    return reason;
  ta_heap_install_hooks();
  pthread_atfork(NULL, NULL, after_fork);
  atexit(take_last_snapshot);
  if (ta_schedule_start(attachment->folder))
    return NULL;
  snprintf(no_file, sizeof no_file, "it cannot make a file in the temporary folder: %s",
           strerror(errno));
  return no_file;
}
