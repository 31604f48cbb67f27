#!/usr/bin/env bats
# Threads, fork, shutdown, and the surroundings that a process may find itself in.

load helpers

@test "systhreads" {
  same_on_both_backends "$VARIANT" threading
}

@test "fork in each phase" {
  same_as_stock native "$VARIANT" forking
}

@test "OCAMLRUNPARAM=c=1 finalises the live blocks at exit, once" {
  [[ $RELEASE != 5.3 ]] || skip "OCaml 5.3 finalises nothing at exit"
  OCAMLRUNPARAM=c=1 same_on_both_backends "$VARIANT" finalisers compact
  printed "finalised: never=0 once=6000 more=0"
}

@test "caml_shutdown finalises the live blocks once, pooled or not" {
  [[ $RELEASE != 5.3 ]] || skip "OCaml 5.3 finalises nothing at exit"
  for startup in caml_startup caml_startup_pooled; do
    with_launcher "$(tool host)" "$startup"
    for mode in native-shared bytecode-shared; do
      same_as_stock "$mode" "$VARIANT" finalisers compact
      printed "finalised: never=0 once=6000 more=0"
    done
  done
}

@test "OCaml 5.3 shuts down without finalising the live blocks, as its own runtime does" {
  [[ $RELEASE == 5.3 ]] || skip "this is for OCaml 5.3"
  OCAMLRUNPARAM=c=1 same_on_both_backends "$VARIANT" finalisers compact
  printed "finalised: never=2000 once=4000 more=0"
}

@test "Valgrind runs a program and finds no error" {
  run_stock "$(program native stock churn)" 8000
  with_launcher valgrind --quiet --error-exitcode=99
  run_ours "$(program native "$VARIANT" churn)" 8000
  same_output
}

@test "a large heap asks for huge pages, unless huge_pages=0" {
  tree_only
  OPTIONS=huge_pages=0 same_as_stock native "$VARIANT" footprint 64
  holds "$(figure ours huge_mappings) == 0"
  [[ -d /sys/kernel/mm/transparent_hugepage ]] || skip "the kernel has no transparent huge pages"
  same_as_stock native "$VARIANT" footprint 64
  holds "$(figure ours huge_mappings) > 0"
}

@test "the kernel refuses huge pages" {
  with_launcher "$(tool without_huge_pages)"
  same_as_stock native "$VARIANT" compaction explicit
}

# The stock runtime starts with H=1 only where hugetlb pages are reserved, so it runs without.
@test "OCAMLRUNPARAM=H=1" {
  tree_only
  for mode in native custom; do
    run_stock "$(program "$mode" stock compaction)" explicit
    ours=$(program "$mode" "$VARIANT" compaction)
    OCAMLRUNPARAM=H=1 run_ours "$ours" explicit
    same_output
  done
}
