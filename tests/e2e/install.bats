#!/usr/bin/env bats
# make install and make uninstall.

bats_require_minimum_version 1.5.0
load helpers

RELEASE=$("$OCAMLOPT" -version | cut -d . -f 1,2)

# in_build GOAL VARIABLE...: `-o all` keeps it from writing in a build that other tests are using.
in_build() {
  env -u MAKEFLAGS make -s -C "$TREEALLOC_BUILD/.." -o all "$@"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  PREFIX="$PWD/a prefix"
  PATH=$(dirname "$OCAMLOPT"):$PATH
  echo 'let () = Gc.full_major (); print_endline "hello"' >hello.ml
}

@test "what is staged under DESTDIR works from the prefix" {
  in_build install PREFIX="$PREFIX" DESTDIR="$PWD/stage"
  [[ ! -e $PREFIX ]]
  mv "stage$PREFIX" "$PREFIX"
  for compiler in "$OCAMLOPT" "$OCAMLC"; do
    "$PREFIX/bin/treealloc" flags --check | xargs "$compiler" hello.ml -o hello
    run -0 "$PREFIX/bin/treealloc" check --no-valgrind ./hello
    [[ $output == hello ]]
  done
  ! grep -qF "$TREEALLOC_BUILD/bin" hello || fail "the bytecode names the build"
  "$OCAMLOPT" hello.ml -o hello
  "$PREFIX/bin/treealloc" time --json report.json ./hello
  jq -e '.major_cycles > 0' report.json
}

@test "releases share a prefix, and the last to leave takes the rest" {
  in_build install PREFIX="$PREFIX"
  cp -R "$PREFIX/lib/treealloc/ocaml-$RELEASE" "$PREFIX/lib/treealloc/ocaml-1.0"
  run -0 "$PREFIX/bin/treealloc" flags --check
  contains "$output" "/ocaml-$RELEASE'"
  in_build uninstall PREFIX="$PREFIX"
  run -125 "$PREFIX/bin/treealloc" flags --check
  contains "$output" "OCaml $RELEASE"
  rm -r "$PREFIX/lib/treealloc/ocaml-1.0"
  in_build uninstall PREFIX="$PREFIX"
  [[ -z $(find "$PREFIX" ! -type d) ]]
}
