#!/usr/bin/env bats
# dune projects, and `treealloc link`.

load helpers

@test "the example links by one line and is checked by one rule, which names a faulty stub" {
  example_works
  sed -i 's/CAMLlocal3(\(.*\));/value \1;/' text_stubs.c
  run -1 dune test --root .
  contains "$output" "faulty function: text_cut (text_stubs.c:"
}

@test "flags --dune links every mode, plain bytecode too" {
  sed -i '/^; One line/,$d' dune
  cat >>dune <<END
(executable (name main) (modules main) (modes exe byte byte_complete) (libraries text)
 (link_flags $(treealloc flags --dune "${WHICH[@]}")))
END
  dune build --root .
  for program in _build/default/main.{exe,bc,bc.exe}; do
    CAML_LD_LIBRARY_PATH=_build/default runs_on_ours "$program"
  done
}

@test "link finds the runtime in a list too long for a command line" {
  padding=()
  for _ in {1..400}; do padding+=(-cclib "-L/$(printf %0200d 0)"); done
  arguments=(-verbose -cc "treealloc link ${WHICH[*]}" "${padding[@]}" text_stubs.c text.ml main.ml)
  for compiler in ocamlopt ocamlc; do
    run -0 "$compiler" "${arguments[@]}" -o main
    arguments+=(-custom)
    contains "$output" " @/"
    runs_on_ours ./main
  done
}

@test "link makes a shared object" {
  ocamlopt -ccopt -fPIC -c text_stubs.c
  ocamlopt -cc "treealloc link ${WHICH[*]}" -output-complete-obj -runtime-variant _pic \
    text_stubs.o text.ml main.ml -o main.so
  runs_on_ours "$(tool host)" caml_startup ./main.so
}

@test "link leaves the checker to a program that asks for it, and refuses to drop another variant" {
  files=(text_stubs.c text.ml test.ml)
  for compiler in ocamlopt ocamlc; do
    OCAMLPARAM=$(treealloc flags --check --ocamlparam) \
      "$compiler" -cc "treealloc link" "${files[@]}" -o test
    treealloc check --no-valgrind ./test
    run ! "$compiler" -cc "treealloc link --check" -runtime-variant d "${files[@]}"
    contains "$output" "asks for another runtime"
    files+=(-custom)
  done
}

@test "a build with no checker, as on arm64, says why" {
  cp -R "$PREFIX" ../unchecked
  rm ../unchecked/lib/treealloc/ocaml-*/lib*_tree_check*
  run -125 ../unchecked/bin/treealloc flags --check
  contains "$output" "x86-64 only"
  run -125 ../unchecked/bin/treealloc link --check -lcamlrun
  contains "$output" "x86-64 only"
  # OCaml 5 there has no archive at all.
  rm -f ../unchecked/lib/treealloc/ocaml-*/lib*_tree*
  run -0 ocamlopt -cc "../unchecked/bin/treealloc link" text_stubs.c text.ml main.ml -o main
  contains "$output" "keeps its own allocator"
}

@test "link refuses a mistyped option, and a link with no runtime" {
  run -125 treealloc link --chek -o main
  contains "$output" "unknown option '--chek'"
  run -125 treealloc link -o main main.o
  contains "$output" "no OCaml runtime"
}
