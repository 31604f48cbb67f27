#!/usr/bin/env bats
# This build's archives, linked into programs of the other OCamls.

load ../lib/common

# refused VERSION MODE VARIANT: the link or the start-up fails, and names the cause.
refused() {
  local compiler=ocamlc flags=("-$2") status=0 ours
  [[ $2 != native ]] || compiler=ocamlopt flags=()
  ours=$("$OCAMLOPT" -version)
  mkdir "$BATS_TEST_TMPDIR/$*" && cd "$BATS_TEST_TMPDIR/$*" || return
  echo 'let () = print_string "started"' >main.ml
  { "$E2E/../with-ocaml" "$1" "$compiler" "${flags[@]}" -I "$TREEALLOC_BUILD/lib" \
    -runtime-variant "$3" main.ml -o main && ./main; } >out 2>err || status=$?
  ((status != 0)) && [[ ! -s out ]] || fail "$*: it ran, with status $status" "$(<err)" || return
  grep -F "another OCaml" err | grep -F "treealloc: " | grep -qF "$ours" || fail "$*:" "$(<err)"
}

# crossed VERSION
crossed() {
  [[ $("$OCAMLOPT" -version) != "$1" ]] || skip "that is this build's own"
  local mode variants=(_tree _tree_check) variant
  ! is_ocaml5 || variants=(_tree_check)
  for variant in "${variants[@]}"; do
    for mode in native custom output-complete-exe; do
      refused "$1" "$mode" "$variant"
    done
  done
}

@test "programs of 4.13.1 are refused" {
  crossed 4.13.1
}

@test "programs of 4.14.2 are refused" {
  crossed 4.14.2
}

@test "programs of 5.3.0 are refused" {
  crossed 5.3.0
}
