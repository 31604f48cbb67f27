#!/usr/bin/env bats
# Builds that know nothing of treealloc, under OCAMLPARAM.

load helpers

with_ocamlparam() {
  OCAMLPARAM=$(treealloc flags --ocamlparam "${WHICH[@]}") "$@"
}

@test "dune needs a build folder of its own, and no cache" {
  sed -i '/^; The test/,$d; s/(link_flags.*/)/; s/byte_complete/& byte/' dune
  export DUNE_CACHE=enabled DUNE_CACHE_TRANSPORT=direct XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
  dune build --root .
  DUNE_CACHE=disabled with_ocamlparam dune build --root . --build-dir _tree
  for program in main.{exe,bc,bc.exe}; do
    CAML_LD_LIBRARY_PATH=_build/default run_stock "_build/default/$program"
    CAML_LD_LIBRARY_PATH=_tree/default runs_on_ours "_tree/default/$program"
  done
}

@test "make and ocamlfind need make -B" {
  cat >Makefile <<'END'
all: main main.bc
main: ; ocamlfind ocamlopt text_stubs.c text.ml main.ml -o $@
main.bc: ; ocamlfind ocamlc -custom text_stubs.c text.ml main.ml -o $@
END
  make
  run_stock ./main
  with_ocamlparam make -B
  runs_on_ours ./main
  runs_on_ours ./main.bc
}

@test "a program that asks for the checker keeps it" {
  with_ocamlparam ocamlopt -runtime-variant _tree_check text_stubs.c text.ml test.ml -o test
  treealloc check --no-valgrind ./test
}

@test "a plain prefix is separated by commas, and one with every separator is refused" {
  cp -R "$PREFIX" "$BATS_TEST_TMPDIR/plain"
  run -0 ../plain/bin/treealloc flags --check --ocamlparam
  [[ $output == runtime-variant=_tree_check,I=/*/plain/lib/treealloc/ocaml-*,_ ]]
  mv ../plain '../,|;: '
  run -125 '../,|;: /bin/treealloc' flags --check --ocamlparam
  contains "$output" "every separator"
}
