#!/usr/bin/env bats
# Running out of memory, and giving it back.

load helpers

# OCaml 5 reserves address space for a minor heap of 2 MiB for each of 128 domains. The tree takes more
# there too, mostly for 8 MiB of bitmaps of which few pages are ever touched.
MINOR_HEAPS_KIB=0 EXTRA_MIB=2
if is_ocaml5; then MINOR_HEAPS_KIB=262144 EXTRA_MIB=14; fi

@test "Out_of_memory is raised where the stock runtime raises it, and the heap stays sound" {
  ocaml4_only
  with_address_limit 131072
  same_on_both_backends "$VARIANT" exhaustion raise
}

# The stock runtime is no model here. It cannot promote into the space of dead large blocks, and aborts.
@test "on OCaml 5, Out_of_memory can be caught, and the heap stays sound" {
  ocaml5_only
  tree_only
  with_address_limit $((MINOR_HEAPS_KIB + 131072))
  for mode in native custom; do
    run_ours "$(program "$mode" _tree exhaustion)" raise
    holds "$(grep -c ': Out_of_memory$' "$BATS_TEST_TMPDIR/ours.out") == 7"
    holds "$(grep -c '^compacted: ' "$BATS_TEST_TMPDIR/ours.out") == 2"
  done
}

@test "memory that compaction frees is available to malloc" {
  with_address_limit $((MINOR_HEAPS_KIB + 131072))
  same_as_stock native "$VARIANT" exhaustion malloc
  printed "malloc gave 80 MiB"
}

@test "a program fits in the address space that it needs on the stock runtime, plus 2 MiB (OCaml 5: 14)" {
  for mib in 0 13 26 40 100; do
    with_launcher
    run_stock "$(program native stock footprint)" "$mib"
    with_address_limit $(($(figure stock peak_kib) + EXTRA_MIB * 1024))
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
    # OCaml 5's heap_words leaves out the empty memory that the process keeps.
    is_ocaml5 || holds "$(figure ours quiet_words) >= $(figure ours burst_words)"
    holds "$(figure ours quiet_kib) > $(figure ours burst_kib) * 9 / 10"
  done
}

# Forty jobs fill 8 MiB each. Without huge pages, that is 2,048 faults for each time that it went back.
@test "memory that each job needs again stops going back, until the jobs end" {
  ocaml4_only
  tree_only
  for between in automatic full_major compact idle; do
    OPTIONS=huge_pages=0 run_ours "$(program native "$VARIANT" recurring)" "$between"
    holds "$(figure ours late_faults) < 2048"
    holds "$(figure ours quiet_kib) < $(figure ours busy_kib) - 3072"
  done
}

@test "custom blocks drive no more cycles in a heap that has shrunk than in the stock one" {
  ocaml4_only
  tree_only
  same_as_stock native "$VARIANT" pressure
  holds "$(figure ours heap_words) < $(figure stock heap_words) / 2"
  holds "$(figure ours cycles) <= $(figure stock cycles) * 9 / 8"
}

@test "the compactor has few chunks to search, and their memory can still go back" {
  ocaml4_only
  tree_only
  same_as_stock native "$VARIANT" seams
  holds "$(figure ours grown_chunks) > 20 && $(figure ours compacted_chunks) <= 3"
  holds "$(figure ours quiet_words) < $(figure ours compacted_words) / 2"
}

@test "a handler of Out_of_memory has memory to run in" {
  tree_only
  limits=(50000 50700 61300 67900)
  # On OCaml 4, a minor collection just before the failure can still take the handler's memory.
  if is_ocaml5; then mapfile -t limits < <(seq 50000 700 68000); fi
  for kib in "${limits[@]}"; do
    with_address_limit $((MINOR_HEAPS_KIB + kib))
    run_ours "$(program native "$VARIANT" buffers)" exhaust
    printed "the handler opened a channel"
  done
}

# bulky_ends_within KIB SCENE: that scene of bulky.ml ends, with KIB of addresses beyond the minor heaps.
bulky_ends_within() {
  with_address_limit $((MINOR_HEAPS_KIB + $1))
  MIN_ALLOCATIONS=100 run_ours "$(program native "$VARIANT" ocaml5/bulky)" "$2"
  printed "done"
}

@test "on OCaml 5, such a handler has memory also if malloc has refused a buffer" {
  ocaml5_only
  tree_only
  for kib in $(seq 50000 1300 68000); do
    bulky_ends_within "$kib" exhaust
  done
}

@test "on OCaml 5, smaller blocks get the addresses that dead buffers have left in malloc" {
  ocaml5_only
  tree_only
  bulky_ends_within 60000 refill
}

@test "on OCaml 5, small blocks get the addresses of buffers that have all died" {
  ocaml5_only
  tree_only
  bulky_ends_within 85000 succeed
}

@test "the untouched parts of large buffers do not become resident" {
  same_as_stock native "$VARIANT" buffers sparse
  holds "$(figure ours resident_kib) < $(figure stock resident_kib) * 2"
}

@test "a queue of read buffers makes no more pages resident than on the stock heap" {
  same_as_stock native "$VARIANT" buffers queue
  holds "$(figure ours added_kib) < $(figure stock added_kib) * 3 / 2"
}

@test "a dead buffer's memory does not stay while the program fills the next" {
  ocaml5_only
  MIN_ALLOCATIONS=12 same_as_stock native "$VARIANT" buffers filled
  holds "$(figure ours peak_kib) < $(figure stock peak_kib) * 3 / 2"
}

@test "malloc stops mapping each large request, as it does beside the stock heap" {
  MIN_ALLOCATIONS=20 same_as_stock native "$VARIANT" neighbours limits
  printed "mapped alone: false"
}

@test "memory that the heap keeps for later goes back when bigarrays need as much" {
  tree_only
  run_ours "$(program native "$VARIANT" neighbours)" peak
  holds "$(figure ours idle_kib) > $(figure ours heap_peak_kib) * 3 / 4"
  holds "$(figure ours last_peak_kib) < $(figure ours heap_peak_kib) + 8192"
}
