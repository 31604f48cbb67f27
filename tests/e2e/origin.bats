#!/usr/bin/env bats
# A program of another OCaml is refused. These tests imitate one by changing a digest in a linked
# program. tests/matrix/crossing.bats uses real compilers.

bats_require_minimum_version 1.5.0
load helpers

can tree || VARIANT=_tree_check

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

# spoil DIGEST: prints a Perl substitution that changes DIGEST in the program's marshalled table,
# where the byte 0x30 starts a string of 16 bytes. The runtime's own copy stays as it is.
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

@test "a plug-in that does not link Sys starts in an OCaml host that does" {
  cd "$BATS_TEST_TMPDIR"
  echo 'let () = print_endline "the plug-in ran"' >plug_in.ml
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "${VARIANT}_pic" -output-complete-obj \
    -ccopt -Wl,-Bsymbolic plug_in.ml -o plug_in.so
  run -1 grep -w camlStdlib__Sys <(nm -D --defined-only plug_in.so)
  cat >host_stubs.c <<'END'
#include <dlfcn.h>
long start(long unit) {
  char *arguments[] = {"plug-in", 0};
  ((void (*)(char **))dlsym(dlopen("./plug_in.so", RTLD_NOW), "caml_startup"))(arguments);
  return unit;
}
END
  echo 'external start : unit -> unit = "start" let () = print_endline Sys.os_type; start ()' >host.ml
  "$OCAMLOPT" -ccopt -Wl,-E host_stubs.c host.ml -o host
  run -0 ./host
  [[ $output == $'Unix\nthe plug-in ran' ]]
}
