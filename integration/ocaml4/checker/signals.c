#include "integration/ocaml4/checker/signals.h"

#include "integration/common/checker/trap.h"

#include <caml/sys.h>

void treealloc_checker_sys_init(char *executable, char **argv) {
  ta_trap_install();
  caml_sys_init(executable, argv);
}
