/* OCaml's names as people write them. Each function rewrites its text in place, never longer. */
#ifndef TREEALLOC_CHECKER_DEMANGLE_H
#define TREEALLOC_CHECKER_DEMANGLE_H

/* A name from debugging information: Stdlib__Map.Make.add becomes Stdlib.Map.Make.add. */
void ta_demangle_definition(char *name);

/* camlStdlib__Map__add_123 becomes Stdlib.Map.add. A symbol of C stays as it is. */
void ta_demangle_symbol(char *name);

#endif
