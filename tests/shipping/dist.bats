#!/usr/bin/env bats
# The tarball. setup_suite.bash has built and installed it.

load helpers

@test "the tarball is one folder, named for the command's version, with nothing built" {
  name=$(treealloc --version | tr ' ' -)
  [[ ${TARBALL##*/} == "$name.tar.gz" ]]
  [[ $(tar -tf "$TARBALL" | cut -d / -f 1 | uniq) == "$name" ]]
  run -1 grep -E "^$name/(build/|config\.mk|\.git/)|\.o$" <(tar -tf "$TARBALL")
}

@test "make dist in the built tarball gives the same tarball" {
  diff <(tar -tvf "$TARBALL") <(tar -tvf "$BATS_SUITE_TMPDIR/again.tar.gz")
  cmp "$TARBALL" "$BATS_SUITE_TMPDIR/again.tar.gz"
}

@test "the installed command times a program, and runs one on the tree" {
  ocamlopt text_stubs.c text.ml main.ml -o main
  run -0 treealloc time --json - ./main
  contains "$output" '"major_cycles"'
  is_ocaml5 || runs_on_ours treealloc run ./main
}
