#!/usr/bin/env bats
# On OCaml 5 the tree replaces the code behind Gc's figures, pacing, events and verifier. All of them
# keep their meaning. collector.bats has the features that OCaml 4 has too.

load helpers

setup() {
  ocaml5_only
}

@test "Gc.stat and Gc.quick_stat add up, and count live blocks and words" {
  same_on_both_backends "$VARIANT" ocaml5/figures live
}

@test "the blocks of domains that have ended are counted once" {
  same_on_both_backends "$VARIANT" ocaml5/figures ended
}

@test "top_heap_words is the peak" {
  same_on_both_backends "$VARIANT" ocaml5/figures top
}

# paced_like_stock: the last two runs of pacing.ml are within a factor of two in cycles, and ours
# held at most half as much again.
paced_like_stock() {
  holds "$(figure ours cycles) <= 2 * $(figure stock cycles)"
  holds "$(figure stock cycles) <= 2 * $(figure ours cycles)"
  holds "$(figure ours most_held) <= $(figure stock most_held) * 3 / 2"
}

@test "the number of cycles and the heap's size follow space_overhead" {
  for blocks in small large; do
    OCAMLRUNPARAM=o=40 same_as_stock native "$VARIANT" ocaml5/pacing "$blocks"
    paced_like_stock
    cycles=$(figure ours cycles) words=$(figure ours most_held)
    OCAMLRUNPARAM=o=200 same_as_stock native "$VARIANT" ocaml5/pacing "$blocks"
    paced_like_stock
    holds "2 * $cycles > 3 * $(figure ours cycles) && $words < $(figure ours most_held)"
  done
}

@test "domains that come and go do not put off a later cycle" {
  same_as_stock native "$VARIANT" ocaml5/pacing helped
  holds "$(figure ours most_held) <= $(figure stock most_held) * 5 / 4"
}

@test "memory outside the heap speeds the collector up, by custom_major_ratio" {
  OCAMLRUNPARAM=M=20 same_as_stock native "$VARIANT" ocaml5/pacing custom
  paced_like_stock
  cycles=$(figure ours cycles)
  OCAMLRUNPARAM=M=200 same_on_both_backends "$VARIANT" ocaml5/pacing custom
  paced_like_stock
  holds "$cycles > $(figure ours cycles) && $(figure ours most_held) < 150"
}

@test "a heap that is mostly holes runs no more cycles for that" {
  OCAMLRUNPARAM=M=200 same_as_stock native "$VARIANT" ocaml5/pacing sparse
  holds "$(figure ours cycles) <= $(figure stock cycles) * 5 / 4"
}

@test "the marking of a forced collection does not put off the next cycle" {
  OCAMLRUNPARAM=s=32k same_as_stock native "$VARIANT" ocaml5/pacing forced
  holds "$(figure ours words) <= $(figure stock words) * 17 / 16"
}

@test "a tiny heap finds dead bigarrays as soon as the stock one, in about as many cycles" {
  same_as_stock native "$VARIANT" ocaml5/pacing tiny
  holds "$(figure ours cycles) <= $(figure stock cycles) * 3 / 2"
  holds "$(figure ours most_held) <= $(figure stock most_held) * 5 / 4"
}

use_runtime_events() {
  export OCAML_RUNTIME_EVENTS_DIR=$BATS_TEST_TMPDIR OCAMLPARAM=_,I=+runtime_events
}

@test "long major slices are done in parts, at the same pace, and short ones are left whole" {
  tree_only
  use_runtime_events
  for survivors in all few; do
    run_stock "$(program native stock ocaml5/slices runtime_events.cmxa)" "$survivors"
    run_ours "$(program native "$VARIANT" ocaml5/slices runtime_events.cmxa)" "$survivors"
    same_output
    paced_like_stock
    if [[ $survivors == all ]]; then
      holds "$(figure ours slices) >= 2 * $(figure stock slices)"
    else
      holds "$(figure ours slices) <= $(figure stock slices) * 5 / 4"
    fi
  done
}

@test "Atomic.make_contended gives a cache line of its own" {
  OCAMLRUNPARAM=V=1 same_on_both_backends "$VARIANT" ocaml5/contended
  printed "1000 good"
}

@test "runtime events have the heap's counters and the phases of a compaction" {
  local -A archives=([native]=cmxa [custom]=cma)
  use_runtime_events
  for mode in native custom; do
    library=runtime_events.${archives[$mode]}
    run_stock "$(program "$mode" stock ocaml5/events "$library")"
    run_ours "$(program "$mode" "$VARIANT" ocaml5/events "$library")"
    same_output
    contains "$(<"$BATS_TEST_TMPDIR/ours.out")" "+compaction +compaction_evacuate"
  done
}

@test "V=1 accepts a sound heap" {
  OCAMLRUNPARAM=V=1 same_on_both_backends "$VARIANT" churn 8000
  OCAMLRUNPARAM=V=1 MIN_ALLOCATIONS=10 same_as_stock native "$VARIANT" ocaml5/damage none
}

@test "V=1 stops a program whose heap is damaged" {
  tree_only
  ulimit -c 0
  for mode in native custom; do
    ours=$(program "$mode" _tree ocaml5/damage)
    run -134 env OCAMLRUNPARAM=V=1 "$ours" colour
    contains "$output" "heap verification: a reachable block was not marked"
    run -134 env OCAMLRUNPARAM=V=1 "$ours" size
    contains "$output" "heap verification: the totals of a domain's heap are wrong"
  done
}
