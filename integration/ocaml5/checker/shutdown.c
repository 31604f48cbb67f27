#include "integration/ocaml5/checker/shutdown.h"

#include "integration/common/checker/checker.h"

void treealloc_checker_shut_down(void) {
  ta_checker.shut_down = true;
  caml_stat_destroy_pool();
}
