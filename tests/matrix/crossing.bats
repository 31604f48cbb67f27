#!/usr/bin/env bats
# This build's archives, linked into programs of the other OCamls. Those are the tested versions of
# integration/build/releases, unless TREEALLOC_CROSSED lists others; with-ocaml installs each.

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
  # Where our folder has a std_exit.cmo, another release's ocamlc stops at that file, before our code.
  if [[ $2 != native && -e $TREEALLOC_BUILD/lib/std_exit.cmo ]]; then
    contains "$(<err)" "/lib/std_exit.cmo"
    return
  fi
  grep -F "another OCaml" err | grep -F "treealloc: " | grep -qF "$ours" || fail "$*:" "$(<err)"
}

@test "programs of every other OCaml in the table are refused" {
  mapfile -t variants <"$TREEALLOC_BUILD/lib/variants"
  crossings=0
  for version in ${TREEALLOC_CROSSED:-$("$TOP/integration/build/ask-releases" tested)}; do
    [[ $version. != "$RELEASE".* ]] || continue
    for variant in "${variants[@]}"; do
      for mode in native custom output-complete-exe; do
        refused "$version" "$mode" "$variant"
        crossings=$((crossings + 1))
      done
    done
  done
  holds "$crossings > 0"
}
