#!/usr/bin/env bats
# A program of another OCaml is refused. One compiler is enough here, where a digest is changed in a
# linked program; tests/matrix/crossing.bats uses real ones.

bats_require_minimum_version 1.5.0
load helpers

! is_ocaml5 || VARIANT=_tree_check

# digest FILE PATTERN: the first digest on a line that matches, in the description of Stdlib's FILE.
digest() {
  "$(dirname "$OCAMLC")/ocamlobjinfo" "$("$OCAMLC" -where)/$1" | grep -P "$2" |
    grep -om 1 '[0-9a-f]\{32\}'
}

# refused_with MODE PERL: the program runs, but not once that substitution has been made in it.
refused_with() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$(program "$1" "$VARIANT" churn)" main
  ./main 100
  perl -0777 -i -pe "$2 or die 'no match'" main
  run -125 ./main 100
  [[ $output == "treealloc: this program was compiled by another OCaml than the $("$OCAMLC" -version) "* ]]
}

# spoil DIGEST: changes it where it is a marshalled string, and not in our own copy.
spoil() {
  printf '%s\n' "s/\\x30\\K\\Q\${\\pack('H*', '$1')}\\E/'?' x 16/e"
}

@test "native code with another Stdlib" {
  refused_with native "$(spoil "$(digest stdlib.cmx '^CRC of impl')")"
}

@test "native code of another patch release, which differs in Sys alone" {
  refused_with native "$(spoil "$(digest stdlib__Sys.cmx '^CRC of impl')")"
}

@test "embedded bytecode with another Stdlib" {
  refused_with complete-exe "$(spoil "$(digest stdlib.cmi '\tStdlib$')")"
}

@test "appended bytecode of another release" {
  refused_with custom 's/Caml1999X\K\d{3}\z/999/'
}
