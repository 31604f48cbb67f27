/* Each subscriber registers the same root, but the runtime does not count them, so the first
   to leave removes it. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value topic = Val_unit;
#ifdef FIXED
static int subscribers;
#endif

NOINLINE value subscribe(value name) {
  topic = name;
#ifdef FIXED
  if (subscribers++ == 0)
#endif
    caml_register_global_root(&topic);
  return Val_unit;
}

NOINLINE value unsubscribe(value unit) {
  (void)unit;
#ifdef FIXED
  if (--subscribers == 0)
#endif
    caml_remove_global_root(&topic);
  return Val_unit;
}

NOINLINE value current_topic(value unit) {
  (void)unit;
  return topic;
}
