#!/usr/bin/env bats
# Programs that are slow in the GC or that grow, at full size. Each folder's `about` gives the cause
# and what to blame; those labels are model-labelled. The runs keep their own times, in which the
# trouble takes several times the share that its rule asks for.

load ../helpers

# diagnosed NAME ID CULPRIT: on each heap the first diagnosis is ID, and its culprit satisfies the jq
# condition CULPRIT.
diagnosed() {
  local prefix=()
  cp "$BATS_TEST_DIRNAME/$1"/* .
  "$OCAMLOPT" -g ./*.[cm]* -o main
  for _ in stock tree; do
    timed "${prefix[@]}" ./main
    satisfies report.json ".diagnoses[0] | .id == \"$2\" and (.culprit | $3)" || fail "$(<screen)"
    fits_screen "$(<screen)"
    prefix=("$TREEALLOC" run --)
  done
}

@test "slow programs: bigarrays that are made again and again" {
  diagnosed bigarray_temporaries custom_blocks '.function == "Main.filter_block" and .line == 12'
}

@test "slow programs: Gc.stat after each batch" {
  ocaml5_only
  diagnosed gc_stat_telemetry explicit_collections '.function == "Main.publish_metrics"'
  contains "$(<screen)" Gc.quick_stat
}

@test "slow programs: memory that a stub does not declare" {
  diagnosed off_heap_growth off_heap_growth '.c_function == "create_compression_context"'
}

@test "slow programs: a table that keeps each session" {
  diagnosed session_leak live_growth '.function == "Main.Session.open_document"'
  contains "$(<screen)" "treealloc heap"
}

@test "slow programs: a weak set with a poor hash function" {
  # OCaml 4's look-ups copy each key, and the program does not grow on 5.5 either.
  [[ $RELEASE == 5.3 ]] || skip "the program is known to grow only on OCaml 5.3"
  diagnosed weak_hashcons weak_tables '.function == "Main.intern_glyph"'
}
