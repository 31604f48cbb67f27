#include <caml/memory.h>
#include <caml/mlvalues.h>

value rename_entry(value entry, value name) {
#ifdef FIXED
  Store_field(entry, 0, name);
#else
  Field(entry, 0) = name; /* BUG: the entry may be old, and the name young */
#endif
  return Val_unit;
}
