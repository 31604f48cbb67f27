/* Memory of which each domain has its own copy, so that it needs no lock. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_DOMAINS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_DOMAINS_H

#include "checker/memory.h"
#include "integration/common/family.h"

#include <stddef.h>

/* Returns the current domain's entry of `parts`. The first call allocates it, as `bytes` of zeros.
 */
static inline void *ta_domain_part(void *parts[TA_MOST_DOMAINS], size_t bytes) {
  void **part = &parts[ta_domain_index()];
  return *part != NULL ? *part : (*part = ta_pages(bytes));
}

#endif
