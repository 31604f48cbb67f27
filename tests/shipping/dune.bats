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
 (link_flags (:standard $(treealloc flags --dune "${WHICH[@]}"))))
END
  dune build --root .
  for program in _build/default/main.{exe,bc,bc.exe}; do
    CAML_LD_LIBRARY_PATH=_build/default runs_on_ours "$program"
  done
}

@test "the example's line keeps the standard link flags, such as a profile's" {
  [[ $(printf '%s\n' 3.0 "$(dune --version)" | sort -V | head -n 1) == 3.0 ]] ||
    skip "a profile has link flags from dune 3.0 on"
  echo '(lang dune 3.0)' >dune-project
  echo '(env (_ (link_flags (-ccopt -Wl,--defsym=from_the_profile=0))))' >>dune
  dune build --root . ./main.exe ./test.exe
  for program in main test; do
    nm _build/default/$program.exe | grep -w from_the_profile
  done
}

@test "each dune line that we show starts with :standard" {
  shown=$(grep -h '(link_flags' "$TOP"/docs/{install.md,treealloc.1} dune <(treealloc link --help))
  run -1 grep -vF '(link_flags (:standard ' <<<"$shown"
}

@test "the manual's recipe for the mode byte puts it on our runtime" {
  sed -i '/^; One line/,$d' dune
  sed -n '/^The .-cc. line covers/,/^...$/p' "$TOP/docs/install.md" | grep '^[( ]' |
    sed "s/--dune/& ${WHICH[*]}/; s/(modes byte)/& (modules main) (libraries text)/" >>dune
  dune build --root . ./main.bc ./dlltext_stubs.so
  CAML_LD_LIBRARY_PATH=_build/default runs_on_ours _build/default/main.bc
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
  sed -i /_tree_check/d ../unchecked/lib/treealloc/ocaml-*/variants
  run -125 ../unchecked/bin/treealloc flags --check
  contains "$output" "x86-64 only"
  run -125 ../unchecked/bin/treealloc link --check -lcamlrun
  contains "$output" "x86-64 only"
  # An older treealloc for OCaml 5 installed no archive there, and no list of variants.
  rm -f ../unchecked/lib/treealloc/ocaml-*/{lib*_tree*,variants}
  run -0 ocamlopt -cc "../unchecked/bin/treealloc link" text_stubs.c text.ml main.ml -o main
  contains "$output" "keeps its own allocator"
}

@test "link refuses a mistyped option, and a link with no runtime" {
  run -125 treealloc link --chek -o main
  contains "$output" "unknown option '--chek'"
  run -125 treealloc link -o main main.o
  contains "$output" "no OCaml runtime"
}
