#!/usr/bin/env bats
# The Makefile. The tests share one build, made under -j from a copy of the sources, with a space in
# the path of each. Every test leaves that build up to date.

load ../helpers

SOURCE="$BATS_FILE_TMPDIR/source tree"
BUILD="$BATS_FILE_TMPDIR/build tree"
GOALS=(all)

# build_in FOLDER OPTION...: configures there and makes GOALS, without optimisation, which is quicker.
build_in() {
  mkdir "$1" && cd "$1" || return
  "$SOURCE/configure" --with-ocaml="$OCAMLOPT" CFLAGS=-O0 "${@:2}"
  make -j8 "${GOALS[@]}"
}

# snapshot FOLDER: each file, with the time of its last change.
snapshot() {
  find "$1" -type f -printf '%P %T@\n' | sort
}

# remake: prints the files under build/ that make writes.
remake() {
  local before
  before=$(snapshot "$BUILD/build")
  make -C "$BUILD" -j8 >&2 || return
  comm -13 <(echo "$before") <(snapshot "$BUILD/build") | cut -d' ' -f1
}

# compiled FILES: the C files behind the objects among FILES.
compiled() {
  sed -n 's|^obj/[^/]*/\(.*/.*\)\.o$|\1.c|p' <<<"$1" | sort -u
}

# serves FOLDER ALLOCATOR MODE: the products of that build run a program on that allocator.
serves() {
  local ours
  run_stock "$(program "$3" stock churn)" 8000
  ours=$(TREEALLOC_BUILD=$1/build program "$3" _tree churn -g)
  TREEALLOC_ALLOC=$2 run_ours "$ours" 8000
  same_output
}

setup_file() {
  unset MAKEFLAGS MFLAGS MAKELEVEL
  mkdir "$SOURCE"
  local part
  for part in configure Makefile alloc checker timer command docs fuzz integration tests; do
    if [[ -e $E2E/../../$part ]]; then cp -R "$E2E/../../$part" "$SOURCE"; fi
  done
  snapshot "$SOURCE" >"$BATS_FILE_TMPDIR/pristine"
  build_in "$BUILD"
}

@test "a build outside the source tree makes every product, and writes nothing among the sources" {
  ls "$BUILD"/build/lib/lib{asm,caml}run_tree{,_pic}.a
  ls "$BUILD"/build/bin/ocamlrun_tree
  ! can camlheader || ls "$BUILD"/build/lib/camlheader_tree
  snapshot "$SOURCE" | diff "$BATS_FILE_TMPDIR/pristine" -
}

@test "the products work from a path with a space, and the tree is the default" {
  for mode in native bytecode custom; do
    serves "$BUILD" tree "$mode"
  done
}

@test "a second make does nothing" {
  written=$(remake)
  [[ -z $written ]] || fail "$written"
}

@test "configuring again with the same options rebuilds nothing" {
  cd "$BUILD"
  "$SOURCE/configure" --with-ocaml="$OCAMLOPT" CFLAGS=-O0
  written=$(remake)
  [[ -z $written ]] || fail "$written"
}

@test "a changed source is the only one compiled, and the products follow" {
  touch "$SOURCE/alloc/tree.c"
  written=$(remake)
  [[ $(compiled "$written") == alloc/tree.c ]] || fail "$written"
  for product in lib/lib{asm,caml}run_tree{,_pic}.a bin/ocamlrun_tree; do
    grep -xF "$product" <<<"$written"
  done
}

@test "a changed header recompiles the sources that include it, and not the others" {
  touch "$SOURCE/alloc/options/options.h"
  written=$(remake)
  sources=$(compiled "$written")
  contains "$sources" alloc/options/options.c
  holds "$(wc -l <<<"$sources") > 1"
  [[ ${sources/alloc\/options\//} != *alloc/* ]] || fail "$sources"
}

@test "OCAMLPARAM does not reach our own links" {
  rm "$BUILD/build/bin/ocamlrun_tree"
  OCAMLPARAM=cclib=-lnowhere,_ make -C "$BUILD"
}

@test "PREFIX in the environment replaces the default, but not configure's --prefix" {
  PREFIX="$BATS_TEST_TMPDIR/asked" make -C "$BUILD" install
  [[ -x $BATS_TEST_TMPDIR/asked/bin/treealloc ]]
  cd "$BATS_TEST_TMPDIR"
  "$SOURCE/configure" --with-ocaml="$OCAMLOPT" --prefix="$PWD/configured"
  contains "$(PREFIX=$PWD/asked make uninstall)" "not installed in $PWD/configured"
}

@test "an OCaml that is upgraded in place stops the build until it is configured again" {
  cd "$BATS_TEST_TMPDIR"
  mkdir library bin
  cp -Rs "$("$OCAMLOPT" -where)"/* library
  for compiler in "$OCAMLOPT" "$OCAMLC"; do
    printf '#!/bin/sh\nOCAMLLIB=%q exec %q "$@"\n' "$PWD/library" "$compiler" >"bin/${compiler##*/}"
  done
  chmod +x bin/*
  configure=("$SOURCE/configure" --with-ocaml="bin/${OCAMLOPT##*/}")
  object=build/obj/pie/alloc/tree.o
  "${configure[@]}"
  make $object
  { cat library/caml/major_gc.h && echo; } >header
  touch -d 2001-01-01 header
  mv header library/caml/major_gc.h
  run make $object
  holds "$status == 2"
  contains "$output" "run configure again"
  make uninstall PREFIX="$PWD/prefix"
  "${configure[@]}"
  contains "$(make $object)" "CC      $object"
}

@test "a distribution's flags give working products, with link-time optimisation of either kind" {
  local hardening='-fstack-protector-strong -fstack-clash-protection -Wformat -Werror=format-security'
  [[ $(uname -m) != x86_64 ]] || hardening+=' -fcf-protection'
  GOALS=(build/lib/libasmrun_tree.a build/bin/ocamlrun_tree)
  for lto in -flto=auto '-flto=auto -ffat-lto-objects'; do
    build_in "$BATS_TEST_TMPDIR/$lto" CFLAGS="-O1 $lto $hardening" LDFLAGS="$lto -Wl,-z,relro,-z,now" \
      CPPFLAGS='-Wdate-time -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3'
    serves "$PWD" tree native
    serves "$PWD" tree custom
  done
}

@test "a module links although LDFLAGS forbids undefined symbols" {
  needs timer
  GOALS=("build/lib/treealloc/ocaml-$RELEASE/timer.so")
  build_in "$BATS_TEST_TMPDIR/defs" CFLAGS=-O0 LDFLAGS=-Wl,-z,defs
  contains "$(nm -D --undefined-only "${GOALS[0]}")" caml_
}

@test "--without-tools builds and installs the allocator alone" {
  build_in "$BATS_TEST_TMPDIR/alone" --without-tools --prefix="$BATS_TEST_TMPDIR/prefix"
  serves "$PWD" tree bytecode
  make install
  [[ $(cd ../prefix/bin && echo *) == "ocamlrun_tree ocamlrun_tree-$RELEASE" ]]
  make uninstall
  [[ -z $(find ../prefix ! -type d) ]]
}

@test "--with-alloc=stock builds the products over the runtime's own allocator" {
  GOALS=(build/lib/libasmrun_tree.a build/bin/ocamlrun_tree)
  build_in "$BATS_TEST_TMPDIR/baseline" --with-alloc=stock
  for mode in native bytecode; do
    serves "$BATS_TEST_TMPDIR/baseline" stock "$mode"
  done
}

@test "make configures by itself, and builds inside the source tree" {
  cp -R "$SOURCE" "$BATS_TEST_TMPDIR/a clone"
  cd "$BATS_TEST_TMPDIR/a clone"
  PATH=$(dirname "$(command -v "$OCAMLOPT")"):$PATH CFLAGS=-O0 make -j8 build/lib/libasmrun_tree.a
  serves "$PWD" tree native
}
