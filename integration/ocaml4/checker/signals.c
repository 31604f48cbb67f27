#include "integration/ocaml4/checker/signals.h"

#include "integration/common/checker/access.h"

#include <caml/sys.h>

void treealloc_checker_sys_init(char *executable, char **argv) {
  ta_access_trap();
  caml_sys_init(executable, argv);
}
