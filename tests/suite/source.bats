#!/usr/bin/env bats
# How `make compiler` takes its source and its settings, with a mock of OCaml.

bats_require_minimum_version 1.5.0
load ../lib/common

UNPACK=$E2E/../../integration/build/compiler/unpack

setup() {
  unset MAKEFLAGS MFLAGS MAKELEVEL
  cd "$BATS_TEST_TMPDIR" || return
  mkdir -p "ocaml 4/runtime"
  echo 4.14.1 >"ocaml 4/VERSION"
  touch "ocaml 4/runtime/major_gc.c"
}

@test "the source is a folder, a tarball, one with no top folder, or Debian's" {
  tar czf up:stream.tgz --force-local "ocaml 4"
  tar cf flat.tar -C "ocaml 4" .
  mkdir debian && cp up:stream.tgz debian/ocaml_4.14.1.orig.tar.gz && tar cf debian.tar debian
  for source in "ocaml 4" up:stream.tgz flat.tar debian.tar; do
    "$UNPACK" "$source" copy
    diff -r "ocaml 4" copy
  done
}

@test "the source of every supported release is accepted" {
  for release in $("$TOP/integration/build/ask-releases" supported); do
    echo "$release.1" >"ocaml 4/VERSION"
    "$UNPACK" "ocaml 4" copy
  done
  [[ $(<copy/VERSION) == 5.* ]]
}

@test "anything else is refused with the cause, and the last copy stays" {
  "$UNPACK" "ocaml 4" copy
  run -1 "$UNPACK" missing copy
  contains "$output" "'missing': no such file"
  run -1 "$UNPACK" "ocaml 4/VERSION" copy
  contains "$output" "not a tar file"
  run -1 "$UNPACK" "ocaml 4/runtime" copy
  contains "$output" "not OCaml's source"
  echo 5.2.1 >"ocaml 4/VERSION"
  run -1 "$UNPACK" "ocaml 4" copy
  contains "$output" "this is OCaml 5.2.1"
  [[ $(<copy/VERSION) == 4.14.1 ]]
}

@test "OCaml's configure gets the settings, which later goals keep, and its failure is shown" {
  printf '#!/bin/sh\nprintf "<%%s>" "$@"\nexit 1\n' >"ocaml 4/configure"
  chmod +x "ocaml 4/configure"
  "$E2E/../../configure" --with-ocaml="$OCAMLOPT" --prefix=/configured
  run -2 make compiler OCAML_SOURCE="ocaml 4" PREFIX="/a b" OCAML_OPTIONS="--one --two"
  contains "$output" "<--prefix=/a b>"
  contains "$output" "<--one><--two>"
  contains "$output" "make compiler failed"

  cp -R build/compiler/{wanted,configured}
  run -2 make install-compiler OCAML_OPTIONS=--three
  contains "$output" "<--prefix=/a b>"
  contains "$output" "<--three>"
  run -2 make compiler OCAML_SOURCE="ocaml 4"
  contains "$output" "<--prefix=/configured>"
}

@test "a prefix that is not absolute is refused at once" {
  "$E2E/../../configure" --with-ocaml="$OCAMLOPT"
  run -2 make compiler OCAML_SOURCE="ocaml 4" PREFIX=here
  contains "$output" "PREFIX needs an absolute path, not 'here'"
}
