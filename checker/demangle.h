/* Names of OCaml and C++ as people write them. Each function rewrites its text in place, never
 * longer. */
#ifndef TREEALLOC_CHECKER_DEMANGLE_H
#define TREEALLOC_CHECKER_DEMANGLE_H

#include <stdbool.h>

/* A name from debugging information: Stdlib__Map.Make.add becomes Stdlib.Map.Make.add. */
void ta_demangle_definition(char *name);

/* camlStdlib__Map__add_123 becomes Stdlib.Map.add. Valgrind's stand-in for memcpy becomes memcpy.
 * Any other symbol of C stays as it is. */
void ta_demangle_symbol(char *name);

/* The demangled `int ns::f<int>(char) const` becomes `ns::f<int>`. Returns false, and changes
 * nothing, if the name has no parameters, as in C and OCaml. */
bool ta_demangle_drop_signature(char *name);

/* `ns::box<int>::get<char>` becomes `ns::box::get`. */
void ta_demangle_drop_template_arguments(char *name);

#endif
