/* A generational root is registered a second time instead of modified. It is then on two
   lists, one removal leaves it on the other, and the collector scans freed memory. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct topic {
  value name;
  char backlog[1 << 20];
};
static struct topic *topics[8];

NOINLINE value open_topic(value slot, value name) {
  struct topic *topic = calloc(1, sizeof *topic);
  topic->name = name;
  caml_register_generational_global_root(&topic->name);
  topics[Int_val(slot)] = topic;
  return Val_unit;
}

NOINLINE value rename_topic(value slot, value name) {
  struct topic *topic = topics[Int_val(slot)];
#ifdef FIXED
  caml_modify_generational_global_root(&topic->name, name);
#else
  topic->name = name;
  caml_register_generational_global_root(&topic->name);
#endif
  return Val_unit;
}

NOINLINE value close_topic(value slot) {
  struct topic *topic = topics[Int_val(slot)];
  value name = topic->name;
  caml_remove_generational_global_root(&topic->name);
  free(topic);
  return name;
}
