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

teardown() { [ -z "${planted:-}" ] || printf '%s\n' "$original" >"$planted"; }

# usage: is_found FILE RIGHT WRONG [HARNESS]
is_found() {
  planted=source/$1
  original=$(<"$planted")
  [[ $original == *"$2"* ]] || { echo "$1 does not have: $2" && return 1; }
  printf '%s\n' "${original/"$2"/"$3"}" >"$planted"
  make "build/fuzz/${4:-program-tree}-replay"
  run make "fuzz-replay-${4:-program-tree}"
  [[ $status != 0 && $output == *"a seed crashes"* ]]
}

@test "with no fault, the corpus passes" {
  make fuzz-replay-program fuzz-replay-program-tree
}

@test "promotion drops the last word of an unscanned block" {
  is_found integration/ocaml4/tree/promote.c 'size_t i = 2; i < words;' \
    'size_t i = 2; i < words - 1;'
}

@test "promotion takes an infix pointer for a block" {
  is_found integration/ocaml4/tree/promote.c 'tag == Infix_tag || ' ''
}

@test "promotion copies a shared block twice" {
  is_found integration/ocaml4/tree/promote.c 'young[0] = 0;' ''
}

@test "a new block ahead of the sweeper is white" {
  is_found integration/ocaml4/tree/fresh.h 'return (uintptr_t)caml_gc_sweep_hp;' \
    'return UINTPTR_MAX;'
}

@test "the sweeper skips a finaliser" {
  is_found alloc/sweep.c 'ta_finalise(next);' ''
}

@test "the marker is told that a block is outside the heap" {
  is_found integration/ocaml4/tree/lookup.c 'if (!TA_MARKER_PREFETCHES)' \
    'if ((uintptr_t)address % 512 == 0) return 0; else'
}

@test "the count of free words is wrong, which only the checker sees" {
  is_found alloc/sweep.c 'heap->free_words -= ta_words(header);' '' program
  [[ $output == *"fails with status 99"* ]]
}
