#include "integration/ocaml5/checker/profiler.h"

#include "checker/patterns.h"

value treealloc_checker_allocate_for_profiler(mlsize_t wosize, tag_t tag) {
  if (wosize == 0)
    return Atom(tag);
  const value block = caml_alloc_shr(wosize, tag);
  ta_fill((ta_word *)block, wosize, Val_unit);
  return block;
}
