#!/usr/bin/env bats
# Gc.compact on OCaml 5, where the tree has a compactor of its own.

load helpers

setup() {
  ocaml5_only
}

@test "Gc.compact makes a sparse heap dense, and gives the memory back" {
  tree_only
  for mode in native custom; do
    run_ours "$(program "$mode" _tree ocaml5/moving)" sparse
    printed intact
  done
}

@test "Gc.compact gives back the space between large blocks" {
  tree_only
  run_ours "$(program native _tree ocaml5/moving)" pinned
  printed intact
}

@test "Gc.compact leaves a compact heap where it is" {
  tree_only
  for mode in native custom; do
    run_ours "$(program "$mode" _tree ocaml5/moving)" compact
    # Of 50,000 blocks. The slabs that were being filled, one for each lane, may be merged.
    holds "$(figure ours dense_moved) < 5000"
    # Of 70,000 blocks. A compaction may leave one slab for the next to empty.
    holds "$(figure ours again_moved) < 700"
  done
}

@test "Gc.compact never moves a block of more than 128 words" {
  same_on_both_backends "$VARIANT" ocaml5/moving large
  printed "blocks of 127 fields move: true"
  printed "blocks of 128 fields move: false"
}

@test "Gc.compact mends continuations, infix pointers, global roots, ephemerons and all stacks" {
  OCAMLRUNPARAM=V=1 same_on_both_backends "$VARIANT" ocaml5/moving pointers
}
