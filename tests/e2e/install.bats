#!/usr/bin/env bats
# make install and make uninstall.

bats_require_minimum_version 1.5.0
load helpers

RELEASE=$("$OCAMLOPT" -version | cut -d . -f 1,2)

# in_build GOAL VARIABLE...: runs make in the build under test. Other tests are using that build, so
# `-o all` tells make not to remake anything.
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
  [[ $PREFIX/bin/ocamlrun_tree_check -ef $PREFIX/lib/treealloc/ocaml-1.0/ocamlrun_tree_check ]]
  in_build uninstall PREFIX="$PREFIX" OCAML_RELEASE=1.0
  [[ -z $(find "$PREFIX" ! -type d) && ! -e $PREFIX/lib/treealloc ]]
}

@test "each release's interpreters have a name of their own, whichever was installed last" {
  in_build install PREFIX="$PREFIX"
  # A copy of this release stands in for another, which is installed later.
  mkdir -p other/build/bin
  cp "$TREEALLOC_BUILD"/bin/ocamlrun_tree* other/build/bin
  place() (cd other && DESTDIR='' prefix=$PREFIX mandir=$PREFIX/man release=1.0 \
    "$TOP/integration/build/package/place" "$@")
  mapfile -t variants <"$TREEALLOC_BUILD/lib/variants"
  place install "${variants[@]/#/build/bin/ocamlrun}"
  "$OCAMLC" hello.ml -o hello
  for name in "${variants[@]/#/ocamlrun}"; do
    [[ $PREFIX/bin/$name -ef $PREFIX/lib/treealloc/ocaml-1.0/$name ]]
    [[ $PREFIX/bin/$name-1.0 -ef $PREFIX/lib/treealloc/ocaml-1.0/$name ]]
    [[ $PREFIX/bin/$name-$RELEASE -ef $PREFIX/lib/treealloc/ocaml-$RELEASE/$name ]]
    [[ $("$PREFIX/bin/$name-$RELEASE" hello) == hello ]]
  done
  in_build uninstall PREFIX="$PREFIX"
  [[ $(find "$PREFIX/bin" -name '*-*' -printf '%f\n' | sort) == "$(printf 'ocamlrun%s-1.0\n' "${variants[@]}" | sort)" ]]
  place uninstall
  [[ -z $(ls -A "$PREFIX/bin") ]]
}

@test "a lost archive is an error, and a folder with no list of variants is judged by its files" {
  in_build install PREFIX="$PREFIX"
  folder=$PREFIX/lib/treealloc/ocaml-$RELEASE
  mv "$folder/variants" .
  run -0 "$PREFIX/bin/treealloc" flags --check
  rm "$folder/libasmrun_tree_check.a"
  run -125 "$PREFIX/bin/treealloc" flags --check
  contains "$output" "x86-64 only"
  mv variants "$folder"
  run -125 "$PREFIX/bin/treealloc" flags --check
  contains "$output" "cannot read $folder/libasmrun_tree_check.a"
}

@test "a reinstall drops its old files, and the user's own outlast an uninstall" {
  folder=$PREFIX/lib/treealloc/ocaml-$RELEASE
  mkdir -p "$folder" "$PREFIX/bin"
  touch "$folder/notes" "$PREFIX/lib/treealloc/notes"
  ln -s nowhere "$PREFIX/bin/ocamlrun_tree_mine"
  before=$(find "$PREFIX" ! -type d | sort)
  in_build install PREFIX="$PREFIX"
  touch "$folder/old.so" && echo old.so >>"$folder/manifest"
  in_build install PREFIX="$PREFIX"
  [[ ! -e $folder/old.so ]]
  in_build uninstall PREFIX="$PREFIX"
  [[ $(find "$PREFIX" ! -type d | sort) == "$before" ]]
}

@test "under a strict umask all can use it, and a folder that exists keeps its mode" {
  mkdir -p "$PREFIX/bin" && chmod 755 "$PREFIX" && chmod 775 "$PREFIX/bin"
  (umask 077 && in_build install PREFIX="$PREFIX")
  [[ -z $(find "$PREFIX" ! -perm -o+r -o -perm -u+x ! -perm -o+x) ]]
  [[ $(stat -c %a "$PREFIX/bin") == *775 ]]
}

@test "prefix= and a tilde work, and a relative prefix is refused" {
  # shellcheck disable=SC2088 # as from a shell that does not expand the tilde
  HOME=$PWD in_build install prefix='~/a prefix' DESTDIR='~/a stage'
  [[ -x "a stage$PREFIX/bin/treealloc" ]]
  # Only these two kinds of release have files that hold the interpreters' path.
  if can camlheader || can launch-info; then
    grep -rqF "$PREFIX/lib/treealloc/ocaml-$RELEASE" "a stage"
  fi
  run -2 in_build install PREFIX=here DESTDIR="$PWD/"
  contains "$output" "absolute paths, not 'here'"
}

@test "a prefix that cannot be written is named, with the cure" {
  touch file
  run -2 in_build install PREFIX="$PWD/file/below"
  contains "$output" "cannot write in $PWD/file/below"
  contains "$output" "PREFIX="
}

@test "the command and the opam package have one version" {
  version=$("$TREEALLOC_BUILD/bin/treealloc" --version)
  grep -qxF "version: \"${version#treealloc }\"" "$E2E/../../treealloc.opam"
}
