#!/usr/bin/env bats
# Running out of memory, and giving it back.

load helpers

@test "Out_of_memory is raised where the stock runtime raises it, and the heap stays sound" {
  with_address_limit 131072
  same_on_both_backends "$VARIANT" exhaustion raise
}

@test "memory that compaction frees is available to malloc" {
  with_address_limit 131072
  same_as_stock native "$VARIANT" exhaustion malloc
  printed "malloc gave 80 MiB"
}

@test "a program fits in the address space that it needs on the stock runtime, plus 2 MiB" {
  for mib in 0 13 26 40 100; do
    with_launcher
    run_stock "$(program native stock footprint)" "$mib"
    with_address_limit $(($(figure stock peak_kib) + 2048))
    same_as_stock native "$VARIANT" footprint "$mib"
  done
}

@test "the chunks of a dead burst go back with no compaction" {
  tree_only
  same_as_stock native "$VARIANT" burst dropped
  holds "$(figure ours released_chunks) > 0"
  holds "$(figure ours quiet_words) < $(figure ours burst_words) / 2"
  holds "$(figure ours quiet_kib) < $(figure ours burst_kib) / 2"
}

@test "the pages of large idle holes go back when their chunk cannot" {
  tree_only
  same_as_stock native "$VARIANT" burst pinned
  holds "$(figure ours purged_bytes) > 0"
  holds "$(figure ours quiet_kib) < $(figure ours burst_kib) * 2 / 3"
}

@test "release=0 keeps the memory" {
  tree_only
  for shape in dropped pinned; do
    OPTIONS=release=0 same_as_stock native "$VARIANT" burst "$shape"
    holds "$(figure ours released_chunks) == 0 && $(figure ours purged_bytes) == 0"
    holds "$(figure ours quiet_words) >= $(figure ours burst_words)"
    holds "$(figure ours quiet_kib) > $(figure ours burst_kib) * 9 / 10"
  done
}

@test "a handler of Out_of_memory has memory to run in" {
  tree_only
  for kib in 50000 50700 61300 67900; do
    with_address_limit "$kib"
    run_ours "$(program native "$VARIANT" buffers)" exhaust
    printed "the handler opened a channel"
  done
}

@test "the untouched parts of large buffers do not become resident" {
  same_as_stock native "$VARIANT" buffers sparse
  holds "$(figure ours resident_kib) < $(figure stock resident_kib) * 2"
}
