#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static long notices;

static NOINLINE void finalize_watcher(value watcher) {
  (void)watcher;
  notices++;
#ifndef FIXED
  caml_callback(*caml_named_value("closed"), Val_unit); /* BUG: runs OCaml inside the collector */
  notices--;
#endif
}

static struct custom_operations watcher_ops = {.identifier = "corpus.watcher",
                                               .finalize = finalize_watcher};

value make_watcher(value unit) {
  (void)unit;
  return caml_alloc_custom(&watcher_ops, sizeof(long), 0, 1);
}

value deliver_notices(value unit) {
  for (; notices > 0; notices--)
    caml_callback(*caml_named_value("closed"), Val_unit);
  return unit;
}
