#!/usr/bin/env bats
# Programs that get in the module's way. Their data stays intact, and the user is told the truth.

load helpers

setup() {
  needs adopt
}

# meddle ARG...: programs/meddling.ml prints the same alone and under `run`. It interferes with
# the runtime's free-list interface.
meddle() {
  local binary
  needs freelist
  binary=$(program native stock "$OWN/meddling.ml")
  run_stock "$binary" "$@"
  TREEALLOC_OPTIONS=stats=1 launch ours "$TREEALLOC" run -- "$binary" "$@"
  same_output
  messages=$(<"$BATS_TEST_TMPDIR/ours.err")
}

@test "run: a program that overwrites every hook keeps our allocator, through compaction too" {
  meddle overwrite
  contains "$messages" "compacted: module"
  contains "$messages" "allocator=$TREEALLOC_ALLOC"
  [[ $messages != *"cannot attach"* ]]
}

@test "run: one that then changes the policy goes on with the runtime's, and that is reported" {
  meddle overwrite-and-switch
  contains "$messages" "compacted: runtime"
  contains "$messages" "allocator=stock"
  contains "$messages" "it overwrote the runtime's hooks"
}

@test "run: a fragmented heap is adopted in each phase, from each policy" {
  for policy in 0 1 2; do
    meddle late "$policy"
    for phase in mark clean sweep idle; do
      contains "$messages" $'shaken off: runtime\n'"$phase: module"
    done
  done
}

@test "run: a heap that does not match its totals is left alone" {
  meddle layout
  contains "$messages" "compacted: runtime"
  contains "$messages" "its heap's chunks are not laid out as in OCaml $RELEASE"
}

@test "run: with no memory for the index, the runtime's allocator takes over" {
  tree_only
  for moment in mark clean sweep idle compaction foreign adoption; do
    OCAMLRUNPARAM=a=0 meddle starve "$moment"
    [[ $moment == adoption ]] || contains "$messages" "fed: module"
    contains "$messages" "starved: runtime"
    contains "$messages" "allocator=stock"
    contains "$messages" "no memory for the tree's index"
  done
}

@test "run: a program that is linked with one of our runtimes is left as it is" {
  for variant in _tree _tree_check; do
    [[ -e $TREEALLOC_BUILD/lib/libasmrun$variant.a ]] || continue
    binary=$(program native "$variant" churn)
    run_ours "$binary" 2000
    alone=$(<"$BATS_TEST_TMPDIR/ours.err")
    run_ours "$TREEALLOC" run -- "$binary" 2000
    [[ $(<"$BATS_TEST_TMPDIR/ours.err") == "$alone" ]]
  done
}

@test "run: a program that never collects is on our allocator, and nothing is said" {
  for mode in native bytecode; do
    MIN_ALLOCATIONS=0 same_under_run "$mode" "$OWN/hello.ml"
    run -0 "$TREEALLOC" run -- "$(program "$mode" stock "$OWN/hello.ml")"
    [[ $output == hello ]]
  done
}

@test "run: a bad TREEALLOC_OPTIONS is named" {
  TREEALLOC_OPTIONS=stat=1 run -125 "$TREEALLOC" run -- "$(program native stock "$OWN/hello.ml")"
  contains "$output" "unknown key 'stat'"
  holds "${#lines[@]} == 1"
}
