#!/usr/bin/env bats
# The corpus has to show faults that are planted in a copy of the sources. Run by
# `make fuzz-faults-program`, in a configured build directory.

setup_file() {
  unset MAKEFLAGS
  local folder
  mkdir "$BATS_FILE_TMPDIR/source"
  for folder in alloc checker fuzz integration; do
    cp -R "$BATS_TEST_DIRNAME/../../$folder" "$BATS_FILE_TMPDIR/source"
  done
  cp config.mk "$BATS_FILE_TMPDIR"
  ln -s "$(realpath .ocamllib)" "$BATS_FILE_TMPDIR/.ocamllib"
  printf '%s\n' 'SRC := source' 'include config.mk' \
    'include source/'{integration/build/{rules,runtimes},fuzz/fuzz}.mk >"$BATS_FILE_TMPDIR/Makefile"
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

# Writing the file, rather than moving it back, dates it after the faulty object.
teardown() { [ -z "${planted:-}" ] || cat "$planted.right" >"$planted"; }

only_on() { [ "$FAMILY" = "ocaml$1" ] || skip "the fault is in the code for OCaml $1"; }

# is_found FAULT [HARNESS]: FAULT is a name in fuzz/faults/catalogue.py.
is_found() {
  planted=$(python3 -B source/fuzz/faults/apply.py source --plant "$1")
  make "build/fuzz/${2:-program-tree}-replay"
  run make "fuzz-replay-${2:-program-tree}"
  [[ $status != 0 && $output == *"a seed crashes"* ]]
}

@test "with no fault, the corpus passes" {
  make fuzz-replay-program fuzz-replay-program-tree
}

@test "promotion drops the last word of an unscanned block" {
  only_on 4
  is_found last-word-dropped
}

@test "promotion takes an infix pointer for a block" {
  only_on 4
  is_found infix-as-block
}

@test "promotion copies a shared block twice" {
  only_on 4
  is_found shared-copied-twice
}

@test "a new block ahead of the sweeper is white" {
  only_on 4
  is_found white-ahead-of-sweeper
}

@test "our marker misses the last field of a block" {
  is_found marker-drops-a-field
}

@test "a forced cycle ends while blocks wait in the write barrier's ring" {
  only_on 4
  is_found ring-outlives-marking
}

@test "the sweeper skips a finaliser" {
  is_found finaliser-skipped
}

@test "the marker is told that a block is outside the heap" {
  only_on 4
  is_found block-outside-heap
}

@test "the count of free words is wrong, which only the checker sees" {
  only_on 4
  is_found hole-counted-twice program
  [[ $output == *"fails with status 99"* ]]
}

@test "OCaml 5's copier drops the last word of an unscanned block" {
  only_on 5
  is_found copy-lacks-a-word
}

@test "OCaml 5's copier loses the offset of an infix pointer" {
  only_on 5
  is_found infix-offset-lost
}

@test "OCaml 5's copier skips the stack of a continuation" {
  only_on 5
  is_found fiber-not-promoted
}

@test "a compaction mends the roots, and not the fields" {
  only_on 5
  is_found fields-not-mended
}
