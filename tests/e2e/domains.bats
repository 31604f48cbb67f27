#!/usr/bin/env bats
# Domains share the tree's memory. sharing.ml says what each run does.

load helpers

setup() {
  ocaml5_only
  tree_only
}

@test "memory that one domain frees serves another, for blocks of another size" {
  for mode in native custom; do
    run_ours "$(program "$mode" _tree ocaml5/sharing)" relay
    holds "$(figure ours top_kib) >= 24576 && $(figure ours top_kib) < 24576 * 5 / 4"
    holds "$(figure ours most_resident_kib) < 24576 * 2"
  done
}

@test "domains that have ended strand nothing" {
  for mode in native custom; do
    run_ours "$(program "$mode" _tree ocaml5/sharing)" ended
    holds "$(figure ours top_kib) < 60 * 1024 / 4"
    holds "$(figure ours heap_kib) < 60 * 64 / 2"
  done
}

@test "127 domains cost two slabs each" {
  same_as_stock native _tree ocaml5/sharing crowd
  holds "$(figure ours heap_kib) <= (127 * 2 + 16) * 64" # the main domain may have more
  holds "$(figure ours resident_kib) < $(figure stock resident_kib) + 128 * 2 * 64"
}
