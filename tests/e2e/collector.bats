#!/usr/bin/env bats
# The collector's features, on our allocator. Each program says what it checks.

load helpers

@test "sweeping runs each custom finaliser once" {
  same_on_both_backends "$VARIANT" finalisers sweep
  printed "finalised: never=2000 once=4000 more=0"
}

@test "compaction runs each custom finaliser once" {
  same_on_both_backends "$VARIANT" finalisers compact
  printed "finalised: never=2000 once=4000 more=0"
}

@test "blocks that move while the marker works stay alive" {
  same_on_both_backends "$VARIANT" marking
  printed "0 damaged of 3000, 5000"
  holds "$(figure ours forced) <= $(figure stock forced) + 2"
}

@test "the mark stack overflows" {
  same_as_stock native "$VARIANT" deep
  printed "0 missing"
  is_ocaml5 || contains "$(<"$BATS_TEST_TMPDIR/ours.err")" "Mark stack overflow"
}

@test "a block outside the heap is freed as soon as no field holds it" {
  same_as_stock native "$VARIANT" outside
}

@test "one-word fragments arise and are absorbed" {
  OCAMLRUNPARAM=a=0 same_as_stock native "$VARIANT" fragments
}

@test "the heap grows in each phase" {
  same_on_both_backends "$VARIANT" growth
}

@test "Gc.compact shrinks the heap" {
  same_on_both_backends "$VARIANT" compaction explicit
}

@test "automatic compaction shrinks the heap" {
  ocaml4_only
  same_as_stock native "$VARIANT" compaction automatic
}

@test "recompaction leaves an oversized first chunk" {
  ocaml4_only
  OCAMLRUNPARAM=h=8M same_on_both_backends "$VARIANT" compaction recompact
}

@test "Marshal reads in each phase, and may fail midway" {
  same_on_both_backends "$VARIANT" marshalling
  if is_ocaml5; then
    contains "$(<"$BATS_TEST_TMPDIR/ours.out")" ": unknown custom block identifier"
  else
    printed "input_value: unknown custom block identifier"
  fi
}

@test "Obj.truncate" {
  ocaml4_only
  same_as_stock native "$VARIANT" truncation
}

@test "weak sets, ephemerons and Gc.finalise" {
  same_as_stock native "$VARIANT" weak_tables
}

@test "Gc.Memprof sees allocation, promotion and death" {
  same_on_both_backends "$VARIANT" memprof
}

@test "Gc.stat adds up and agrees with caml_fl_cur_wsz" {
  needs freelist
  OCAMLRUNPARAM=a=0 same_as_stock native "$VARIANT" statistics
  printed "1000 rows add 1000 blocks and 501500 words"
}
