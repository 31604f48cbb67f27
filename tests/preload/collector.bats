#!/usr/bin/env bats
# The collector's features, in stock binaries under `treealloc run`. The programs are those of e2e/.

load helpers

setup() {
  needs adopt
}

@test "run: native code, bytecode under ocamlrun, and -custom" {
  for mode in native bytecode custom; do
    same_under_run "$mode" churn 8000
  done
}

@test "run: a program at a fixed address" {
  binary=$(program native stock churn -ccopt -no-pie)
  run_stock "$binary" 8000
  run_ours "$TREEALLOC" run -- "$binary" 8000
  same_output
}

@test "run: the debug runtime's checks of the heap pass" {
  for name in churn growth; do
    binary=$(program native stock "$name" -runtime-variant d)
    OCAMLRUNPARAM=v=0 run_stock "$binary" 8000
    OCAMLRUNPARAM=v=0 run_ours "$TREEALLOC" run "$binary" 8000
    same_output
  done
}

@test "run: each custom finaliser runs once, in a sweep, a compaction or the shutdown" {
  same_under_run native finalisers sweep
  printed "finalised: never=2000 once=4000 more=0"
  OCAMLRUNPARAM=c=1 same_under_run native finalisers compact
  if [[ $RELEASE == 5.3 ]]; then # it finalises nothing at exit
    printed "finalised: never=2000 once=4000 more=0"
  else
    printed "finalised: never=0 once=6000 more=0"
  fi
}

@test "run: the heap grows in each phase" {
  same_under_run native growth
}

@test "run: old holes are used before a new chunk's spare room" {
  needs freelist
  same_under_run native "$OWN/fresh_last.ml"
  printed "untouched: true"
}

@test "run: composes with time, in either order, through changes of policy" {
  needs freelist
  binary=$(program native stock policies)
  report=$BATS_TEST_TMPDIR/report.json
  run_stock "$binary" 0 1 2
  both() {
    rm -f "$report"
    TREEALLOC_OPTIONS=stats=1 launch ours "$@" "$binary" 0 1 2
    same_output
    holds "$(figure ours allocations) > 60000"
    jq -e --arg alloc "${TREEALLOC_ALLOC/stock/best-fit}" \
      '.compactions >= 3 and .settings.allocator == $alloc' "$report"
  }
  both "$TREEALLOC" run "$TREEALLOC" time --json "$report"
  both "$TREEALLOC" time --json "$report" "$TREEALLOC" run
}

@test "run: Gc.compact shrinks the heap" {
  same_under_run native compaction explicit
}

@test "run: compaction shrinks the heap: automatic, and into a new chunk" {
  ocaml4_only
  same_under_run native compaction automatic
  OCAMLRUNPARAM=h=8M same_under_run native compaction recompact
}

@test "run: a compaction does not fault the index in again" {
  ocaml4_only
  same_under_run native "$BATS_TEST_DIRNAME/programs/compacting.ml"
  holds "$(figure ours faults) < $(figure stock faults) + 100"
}

@test "run: the allocator stays ours from any policy, through each change of policy" {
  needs freelist
  for policy in 0 1 2; do
    OCAMLRUNPARAM=a=$policy MIN_ALLOCATIONS=60000 same_under_run native policies 1 0 2
  done
}

@test "run: Marshal reads in each phase, and may fail midway" {
  same_under_run native marshalling
}

@test "run: weak sets, ephemerons and Gc.finalise" {
  same_under_run native weak_tables
}

@test "run: Gc.stat adds up and agrees with caml_fl_cur_wsz" {
  needs freelist
  OCAMLRUNPARAM=a=0 same_under_run native statistics
}

@test "run: blocks that move while the marker works stay alive" {
  same_under_run native marking
  printed "0 damaged of 3000, 5000"
}

@test "run: systhreads" {
  same_under_run native threading
}

@test "run: fork in each phase" {
  same_under_run native forking
}

@test "run: a C library adds chunks of its own, and takes the hook for roots" {
  needs freelist
  same_under_run native foreign adopted
  same_under_run native internals
}

@test "run: Out_of_memory is raised, and the heap stays sound" {
  ocaml4_only
  with_address_limit 131072
  same_under_run native exhaustion raise
}
