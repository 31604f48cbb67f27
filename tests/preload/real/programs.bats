#!/usr/bin/env bats
# Debian's own binaries write the same files under `treealloc run`.

load ../helpers

# same_files NAME: see the script `job`.
same_files() {
  local job=$BATS_TEST_DIRNAME/job
  [[ $(/usr/bin/ocamlopt -version) == "$RELEASE".* ]] || skip "the system's OCaml is not $RELEASE"
  needs adopt
  cd "$BATS_TEST_TMPDIR" || return
  "$job" prepare "$1" large
  launch stock "$job" run "$1"
  TREEALLOC_OPTIONS=stats=1 launch ours "$job" run "$1" "$TREEALLOC" run --
  same_output
  holds "$(cut -d ' ' -f 1 ours.out) > 0"
  holds "$(figure ours allocations | sort -n | tail -n 1) > 100000"
  ! grep '^treealloc:' ours.err | grep -v "^treealloc: allocator=$TREEALLOC_ALLOC "
}

@test "coqc" {
  same_files coqc
}

@test "why3" {
  same_files why3
}

@test "ocamlopt.opt" {
  same_files ocamlopt
}

@test "menhir" {
  same_files menhir
}

@test "js_of_ocaml" {
  same_files js_of_ocaml
}

@test "dune build" {
  same_files dune
}
