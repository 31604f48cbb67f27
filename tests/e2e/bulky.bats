#!/usr/bin/env bats
# Bulky blocks on OCaml 5, which come from malloc unless slabs prove better.

load helpers

setup() {
  ocaml5_only
  tree_only
}

bulky() {
  MIN_ALLOCATIONS=600 same_as_stock native "$VARIANT" ocaml5/bulky "$1"
}

@test "bulky: a compaction mends the pointers in giants, also in those of ended domains" {
  OCAMLRUNPARAM=V=1 bulky pointers
}

@test "bulky: unwritten buffers of shifting sizes take no more memory than on the stock heap" {
  bulky shifting
  holds "$(figure ours peak_kib) < $(figure stock peak_kib) * 3 / 2"
}

# The program fills 400,000 pages.
@test "bulky: written buffers stop being faulted in again, and the peak does not rise" {
  bulky frames
  holds "$(figure ours faults) < 100000"
  holds "$(figure ours peak_kib) < $(figure stock peak_kib) * 5 / 4"
}

@test "bulky: the memory of a dead burst goes back, though survivors pin malloc's heap" {
  for way in burst compacted; do
    bulky $way
    holds "$(figure ours quiet_kib) < $(figure ours burst_kib) / 4"
  done
  OPTIONS=release=0 bulky burst
  holds "$(figure ours quiet_kib) > $(figure ours burst_kib) * 9 / 10"
}

@test "bulky: smaller blocks and bulky ones use the memory that the others have left" {
  for way in phases promoted after_smaller; do
    OCAMLRUNPARAM=V=1 bulky $way
    holds "$(figure ours peak_kib) < $(figure ours burst_kib) * 5 / 4"
  done
}
