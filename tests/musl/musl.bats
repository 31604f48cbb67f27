#!/usr/bin/env bats
# The allocator with an OCaml whose runtime is built for musl. `make test-musl` runs these.

load ../lib/common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# same_when_static MODE NAME [ARG...]
same_when_static() {
  local ours
  ours=$(program "$1" _tree "$2" -ccopt -static)
  lacks "$(readelf --program-headers "$ours")" INTERP
  run_stock "$(program "$1" stock "$2")" "${@:3}"
  run_ours "$ours" "${@:3}"
  same_output
}

@test "configure picks musl's compiler, and says what it leaves out" {
  run -0 env -u CC "$TOP/configure" --with-ocaml="$OCAMLOPT"
  contains "$output" "The command, the checker and the preloaded modules are left out"
  contains "$(<config.mk)" "CC = musl-gcc"
}

@test "each way to link runs on musl" {
  for mode in native bytecode custom complete-exe; do
    same_as_stock "$mode" _tree churn
  done
  for file in "$(program native _tree churn)" "$TREEALLOC_BUILD/bin/ocamlrun_tree"; do
    contains "$(readelf --program-headers "$file")" ld-musl
  done
}

@test "static programs allocate, compact, finalise and marshal" {
  for mode in native custom; do
    same_when_static "$mode" churn
    same_when_static "$mode" growth
    same_when_static "$mode" compaction explicit
    same_when_static "$mode" finalisers sweep
    same_when_static "$mode" marshalling
  done
}

@test "a C program loads native code from a shared object" {
  ! is_ocaml5 || skip "musl cannot load the thread-local storage of OCaml 5, on any heap"
  with_launcher "$(tool host)" caml_startup
  same_as_stock native-shared _tree finalisers sweep
}

@test "a bad option is named" {
  TREEALLOC_OPTIONS=nope=1 run -125 "$(program native _tree churn -ccopt -static)"
  contains "$output" nope
}

@test "what make install puts in a prefix links a static program, and uninstall removes it" {
  install=(env -u MAKEFLAGS make -s -C "$TREEALLOC_BUILD/.." PREFIX="$PWD/prefix")
  "${install[@]}" install
  run_ours "$(program native stock churn -I "$PWD/prefix/lib/treealloc/ocaml-$RELEASE" \
    -runtime-variant _tree -ccopt -static)"
  "${install[@]}" uninstall
  [[ -z $(find prefix ! -type d) ]]
}
